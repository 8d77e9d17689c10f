package dev.tiffin.app.cli;

@picocli.CommandLine.Command(name = "import")
public final class ImportCommand {}
