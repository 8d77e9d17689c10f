package dev.tiffin.documents.history;

import dev.tiffin.testing.TestDeployment;

class SqliteErasureIT extends ErasureContract {
    @Override
    TestDeployment deployment() {
        return TestDeployment.sqlite().with("limits.write_timeout", "10s");
    }
}
