/** The load test that runs against a deployment. */
@NullMarked
package dev.tiffin.app.bench;

import org.jspecify.annotations.NullMarked;
