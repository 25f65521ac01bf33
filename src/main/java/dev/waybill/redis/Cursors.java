package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.message.Refusal;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.springframework.util.Assert;

/** Turns a position in a list into a cursor, and back. A position holds an id, so that of another team's entry is encrypted. */
record Cursors(Store store) {

    private static final Script SECRET = Script.named("redis/secret");
    private static final Pattern POSITION = Pattern.compile("\\d{13}:[!-~]{1,200}");

    /** The longest position. All are padded to it, since a length would tell of the id too. */
    private static final int PADDED = 214;

    private static final int NONCE_BYTES = 12;
    private static final SecureRandom RANDOM = new SecureRandom();

    static String at(String position) {
        return text(position.getBytes(UTF_8));
    }

    String hiding(String position) {
        byte[] nonce = random(NONCE_BYTES);
        try {
            byte[] hidden = cipher(Cipher.ENCRYPT_MODE, nonce)
                    .doFinal((position + " ".repeat(PADDED - position.length())).getBytes(UTF_8));
            return text(ByteBuffer.allocate(NONCE_BYTES + hidden.length)
                    .put(nonce)
                    .put(hidden)
                    .array());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    String positionOf(String cursor) {
        try {
            byte[] bytes = Base64.getUrlDecoder().decode(cursor);
            if (bytes.length > PADDED) {
                bytes = cipher(Cipher.DECRYPT_MODE, bytes).doFinal(bytes, NONCE_BYTES, bytes.length - NONCE_BYTES);
            }
            String position = new String(bytes, UTF_8).stripTrailing();
            Assert.isTrue(POSITION.matcher(position).matches(), "no position");
            return position;
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw Refusal.invalid("cursor is not one that a list gave; pass the value of next as it is");
        }
    }

    /** The key is in Redis, so that any instance can go on from a cursor. */
    private Cipher cipher(int mode, byte[] startsWithNonce) throws GeneralSecurityException {
        byte[] key = Base64.getUrlDecoder()
                .decode(store.ask(SECRET, Partitions.FIRST, text(random(16)))
                        .get(0)
                        .bytes());
        var cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(128, startsWithNonce, 0, NONCE_BYTES));
        return cipher;
    }

    private static byte[] random(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    private static String text(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
