package dev.tiffin.imports.parquet;

import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.Type;

/** A column at the top of a file's schema. */
public record ParquetColumn(Type type) {
    public String name() {
        return type.getName();
    }

    /** The same column, with its text, if that is what it holds, read as JSON. */
    public ParquetColumn withTextAsJson() {
        return LogicalTypeAnnotation.stringType().equals(type.getLogicalTypeAnnotation())
                ? new ParquetColumn(type.asPrimitiveType().withLogicalTypeAnnotation(LogicalTypeAnnotation.jsonType()))
                : this;
    }

    /** Whether it holds bytes that the file doesn't call text, which become Base64. */
    public boolean hasBytes() {
        return hasBytes(type);
    }

    private static boolean hasBytes(Type type) {
        return type.isPrimitive()
                ? ParquetScalars.isBytes(type.asPrimitiveType())
                : type.asGroupType().getFields().stream().anyMatch(ParquetColumn::hasBytes);
    }
}
