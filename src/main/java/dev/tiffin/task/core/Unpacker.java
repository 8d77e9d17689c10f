package dev.tiffin.task.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** Reads what {@link Packer} wrote. Bytes that it didn't write give an {@link IllegalArgumentException} at worst. */
final class Unpacker {
    private final ByteBuffer in;

    Unpacker(byte[] bytes) {
        this.in = ByteBuffer.wrap(bytes);
    }

    /** A number from 0 to {@code max}. */
    long number(long max) {
        long value = 0;
        for (int shift = 0; shift < 63; shift += 7) {
            byte next = need(1).get();
            value |= (next & 0x7fL) << shift;
            if (next >= 0 && value <= max) {
                return value;
            } else if (next >= 0) {
                break;
            }
        }
        throw new IllegalArgumentException("a number is out of range");
    }

    int count() {
        return (int) number(Integer.MAX_VALUE - 1);
    }

    /** A time, duration or offset, small enough that sums of a few can't overflow. */
    long amount() {
        return number(1L << 60);
    }

    long word() {
        return need(Long.BYTES).getLong();
    }

    String text() {
        int length = count();
        String text = new String(in.array(), need(length).position(), length, UTF_8);
        in.position(in.position() + length);
        return text;
    }

    int remaining() {
        return in.remaining();
    }

    private ByteBuffer need(int bytes) {
        if (in.remaining() < bytes) {
            throw new IllegalArgumentException("it is cut short");
        }
        return in;
    }
}
