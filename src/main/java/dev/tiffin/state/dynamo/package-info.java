/** The state store on DynamoDB. */
@NullMarked
package dev.tiffin.state.dynamo;

import org.jspecify.annotations.NullMarked;
