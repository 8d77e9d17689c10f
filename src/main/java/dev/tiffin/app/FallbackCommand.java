package dev.tiffin.app;

@picocli.CommandLine.Command(name = "fallback")
final class FallbackCommand {}
