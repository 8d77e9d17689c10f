package dev.tiffin.app;

import dev.tiffin.testing.S3Proxy;
import java.util.Map;

class S3FallbackTest extends FallbackContract {
    @Override
    Map<String, String> newCopy() {
        return S3Proxy.settings();
    }
}
