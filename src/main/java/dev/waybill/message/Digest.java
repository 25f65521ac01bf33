package dev.waybill.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;

/** Short names for content, 128 bits of SHA-256 in URL-safe Base64. They are stored, so they never change. */
public final class Digest {

    private static final Base64.Encoder BASE64 = Base64.getUrlEncoder().withoutPadding();
    private static final SecureRandom RANDOM = new SecureRandom();

    private Digest() {}

    public static String of(String... parts) {
        return of(new byte[0], parts);
    }

    static String of(byte[] body, String... parts) {
        MessageDigest sha256 = sha256();
        for (String part : parts) {
            // The length keeps ("ab", "c") apart from ("a", "bc").
            sha256.update((part.length() + ":" + part).getBytes(UTF_8));
        }
        return BASE64.encodeToString(Arrays.copyOf(sha256.digest(body), 16));
    }

    /** 72 random bits in the same alphabet, for stamps and lease owners. */
    public static String random() {
        byte[] bytes = new byte[9];
        RANDOM.nextBytes(bytes);
        return BASE64.encodeToString(bytes);
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
