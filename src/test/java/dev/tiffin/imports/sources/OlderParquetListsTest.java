package dev.tiffin.imports.sources;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Path;
import java.util.Map;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.GroupWriter;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The forms of Hive, Avro, Thrift and Protobuf, which pyarrow can't write. Apache's Java library writes them here. */
class OlderParquetListsTest {
    private static final MessageType SCHEMA = MessageTypeParser.parseMessageType("""
            message row {
              required binary customer_id (STRING);
              repeated int32 bare;
              optional group plain (LIST) { repeated int32 array; }
              optional group avro (LIST) { repeated group array { required int32 n; } }
              optional group thrift (LIST) { repeated group thrift_tuple { required int32 n; } }
              optional group hive (LIST) { repeated group bag { optional int32 array_element; } }
              optional group pairs (MAP) { repeated group map (MAP_KEY_VALUE) { required binary key (STRING); optional int32 value; } }
            }""");

    @Test
    void eachFormGivesItsElements(@TempDir Path folder) throws Throwable {
        Group row = new SimpleGroup(SCHEMA)
                .append("customer_id", "a")
                .append("bare", 1)
                .append("bare", 2);
        row.addGroup("plain").add("array", 3);
        row.addGroup("avro").addGroup("array").add("n", 4);
        row.addGroup("thrift").addGroup("thrift_tuple").add("n", 5);
        row.addGroup("hive").addGroup("bag").add("array_element", 6);
        row.addGroup("pairs").addGroup("map").append("key", "k").add("value", 7);
        Path file = folder.resolve("old.parquet");
        write(row, file);

        assertThat(SampleSources.rows(file))
                .containsExactly(
                        "a {'bare':[1,2],'plain':[3],'avro':[{'n':4}],'thrift':[{'n':5}],'hive':[6],'pairs':{'k':7}}");
    }

    private static void write(Group row, Path file) throws Throwable {
        ParquetProperties properties = ParquetProperties.builder().build();
        ColumnChunkPageWriteStore pages =
                new ColumnChunkPageWriteStore(new Uncompressed(), SCHEMA, new HeapByteBufferAllocator(), 64);
        ColumnWriteStore columns = properties.newColumnWriteStore(SCHEMA, pages);
        RecordConsumer records = new ColumnIOFactory().getColumnIO(SCHEMA).getRecordWriter(columns);
        new GroupWriter(records, SCHEMA).write(row);
        records.flush();
        columns.flush();

        // javac can't choose this constructor, since its overloads name classes of Hadoop.
        MethodType signature = MethodType.methodType(
                void.class, OutputFile.class, MessageType.class, ParquetFileWriter.Mode.class, long.class, int.class);
        ParquetFileWriter out = (ParquetFileWriter) MethodHandles.publicLookup()
                .findConstructor(ParquetFileWriter.class, signature)
                .invoke(new LocalOutputFile(file), SCHEMA, ParquetFileWriter.Mode.CREATE, 1L << 20, 0);
        out.start();
        out.startBlock(1);
        pages.flushToFileWriter(out);
        out.endBlock();
        out.end(Map.of());
    }

    private static final class Uncompressed implements BytesInputCompressor {
        @Override
        public BytesInput compress(BytesInput bytes) {
            return bytes;
        }

        @Override
        public CompressionCodecName getCodecName() {
            return CompressionCodecName.UNCOMPRESSED;
        }

        @Override
        public void release() {}
    }
}
