package dev.tiffin.documents.history;

import dev.tiffin.testing.TestDeployment;

class DynamoErasureIT extends ErasureContract {
    @Override
    TestDeployment deployment() {
        return TestDeployment.dynamo().with("limits.write_timeout", "10s");
    }
}
