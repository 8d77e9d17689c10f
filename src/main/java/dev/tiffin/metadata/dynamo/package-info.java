/** Customers' documents in DynamoDB. */
@NullMarked
package dev.tiffin.metadata.dynamo;

import org.jspecify.annotations.NullMarked;
