package dev.tiffin.testing;

/** Keeps the AWS SDK in the tests' JVM from real credentials, and from the machine's metadata address. */
final class DummyCredentials {
    private DummyCredentials() {}

    static void install() {
        System.setProperty("aws.accessKeyId", "dummy");
        System.setProperty("aws.secretAccessKey", "dummy");
        System.setProperty("aws.disableEc2Metadata", "true");
    }
}
