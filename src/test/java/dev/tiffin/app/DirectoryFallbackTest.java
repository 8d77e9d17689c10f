package dev.tiffin.app;

import java.util.Map;

class DirectoryFallbackTest extends FallbackContract {
    @Override
    Map<String, String> newCopy() {
        return Customers.directory();
    }
}
