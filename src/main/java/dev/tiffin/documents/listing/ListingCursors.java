package dev.tiffin.documents.listing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.json.StoredFormat;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.platform.store.StateTable;
import io.vertx.core.Future;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.apache.commons.lang3.ArrayUtils;

/**
 * The cursors of one namespace's listing. They are encrypted, since a scan may stop at a customer who was erased, or at a
 * namespace that is closed to the caller.
 */
final class ListingCursors {
    private static final StoredFormat FORMAT = new StoredFormat("the key of listings' cursors", 1);
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final int KEY_BYTES = 32;
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BYTES = 16;

    record StoredKey(byte[] key) {}

    private final SecretKeySpec key;
    private final Namespace namespace;

    private ListingCursors(byte[] key, Namespace namespace) {
        this.key = new SecretKeySpec(key, "AES");
        this.namespace = namespace;
    }

    /** The fleet's first listing makes the key. It is read for each page, so that nodes agree even after a restore. */
    static Future<ListingCursors> of(StateStore state, Namespace namespace) {
        return new StateTable<>(state, "listing-key", FORMAT.json(StoredKey.class))
                .update(
                        StateTable.ONLY_KEY,
                        null,
                        known -> known.or(() -> Optional.of(new StoredKey(random(KEY_BYTES)))))
                .map(stored -> new ListingCursors(stored.orElseThrow().key(), namespace));
    }

    String encode(DocumentKey last) {
        byte[] nonce = random(NONCE_BYTES);
        try {
            byte[] sealed = cipher(Cipher.ENCRYPT_MODE, nonce).doFinal(Json.bytes(last));
            return Base64.getUrlEncoder().withoutPadding().encodeToString(ArrayUtils.addAll(nonce, sealed));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Refuses with a 400 what no listing of this incarnation of the namespace gave. */
    DocumentKey decode(String cursor) {
        try {
            byte[] bytes = Base64.getUrlDecoder().decode(cursor);
            if (bytes.length <= NONCE_BYTES + TAG_BYTES) {
                throw new AEADBadTagException();
            }
            Cipher cipher = cipher(Cipher.DECRYPT_MODE, Arrays.copyOf(bytes, NONCE_BYTES));
            return Json.read(cipher.doFinal(bytes, NONCE_BYTES, bytes.length - NONCE_BYTES), DocumentKey.class);
        } catch (IllegalArgumentException | AEADBadTagException e) {
            throw Problems.malformed("the cursor is not one that a list of " + Problems.quote(namespace.name())
                    + " gave as 'next', or the namespace has been deleted since");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private Cipher cipher(int mode, byte[] nonce) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, nonce));
        cipher.updateAAD((namespace.name() + "/" + namespace.incarnation()).getBytes(UTF_8));
        return cipher;
    }

    private static byte[] random(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }
}
