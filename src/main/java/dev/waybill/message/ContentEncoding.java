package dev.waybill.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipInputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * What AMQP's {@code content-encoding} says. Publishers put a compression there, or a charset, or as Spring does both:
 * {@code gzip}, {@code UTF-8}, {@code gzip:UTF-8}, {@code gzip, UTF-8}.
 *
 * @param compressions in the order in which they were applied, in lower case
 * @param charset null if it names none
 */
public record ContentEncoding(
        List<String> compressions, @Nullable Charset charset) {
    /** That of text which Waybill has written. */
    public static final ContentEncoding PLAIN_UTF_8 = new ContentEncoding(List.of(), UTF_8);

    private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset\\s*=\\s*[\"']?([^\\s;\"']+)[\"']?");
    private static final Set<String> KNOWN = Set.of("gzip", "deflate", "zip", "br", "zstd", "compress");

    /** A word that is neither is left out: the broker takes any text, and the body may be readable all the same. */
    public static ContentEncoding of(@Nullable String property) {
        List<String> compressions = new ArrayList<>();
        Charset charset = null;
        for (String word : StringUtils.tokenizeToStringArray(property, ":,; ")) {
            String name = word.toLowerCase(Locale.ROOT).replaceFirst("^x-(?=gzip|compress)", "");
            if (KNOWN.contains(name)) {
                compressions.add(name);
            } else if (name.matches("[a-z0-9][\\w.+-]*") && Charset.isSupported(name)) {
                charset = Charset.forName(name);
            }
        }
        return new ContentEncoding(compressions, charset);
    }

    /** The charset that this names, or else the content type, or else UTF-8. Throws for one that Java does not have. */
    public Charset charsetWith(@Nullable String contentType) {
        return requireNonNullElse(namedWith(contentType), UTF_8);
    }

    @Nullable
    Charset namedWith(@Nullable String contentType) {
        if (charset != null) {
            return charset;
        }
        // Not by MimeType, since another publisher's content type can be any text.
        Matcher label = CHARSET.matcher(requireNonNullElse(contentType, ""));
        return label.find() ? Charset.forName(label.group(1)) : null;
    }

    /** The content type for a reader that sees no content-encoding, and would otherwise take the text for another charset. */
    public String labelled(String contentType) {
        Matcher label = CHARSET.matcher(contentType);
        boolean named = label.find();
        if (charset == null || (named ? isNameOf(charset, label.group(1)) : charset.equals(UTF_8))) {
            return contentType;
        }
        return named ? label.replaceFirst("; charset=" + charset.name()) : contentType + "; charset=" + charset.name();
    }

    private static boolean isNameOf(Charset charset, String name) {
        return charset.name().equalsIgnoreCase(name)
                || charset.aliases().stream().anyMatch(name::equalsIgnoreCase);
    }

    /** Undoes the compressions, the last one first. Throws if it cannot, or if the body grows past the limit, which this setting has set. */
    public byte[] inflate(byte[] body, int maxBytes, String setting) throws IOException {
        byte[] inflated = body;
        for (int i = compressions.size() - 1; i >= 0; i--) {
            try (InputStream in = inflating(compressions.get(i), new ByteArrayInputStream(inflated))) {
                inflated = in.readNBytes(maxBytes);
                if (in.read() >= 0) {
                    throw new IOException("it grows past the " + maxBytes + " bytes of " + setting);
                }
            }
        }
        return inflated;
    }

    /** Compresses a body as this says. Throws for a compression that Waybill does not write. */
    byte[] compress(byte[] plain) throws IOException {
        byte[] body = plain;
        for (String compression : compressions) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (OutputStream out = switch (compression) {
                case "gzip" -> new GZIPOutputStream(bytes);
                case "deflate" -> new DeflaterOutputStream(bytes);
                default -> throw new IOException("Waybill does not write " + compression);
            }) {
                out.write(body);
            }
            body = bytes.toByteArray();
        }
        return body;
    }

    /** Throws unless the body begins as its last compression does, where Waybill knows that one. */
    void checkStartOf(byte[] body) throws IOException {
        String last = compressions.isEmpty() ? "" : compressions.get(compressions.size() - 1);
        if (Set.of("gzip", "deflate", "zip").contains(last)) {
            try (InputStream in = inflating(last, new ByteArrayInputStream(body))) {
                in.readNBytes(1);
            }
        }
    }

    private static InputStream inflating(String compression, InputStream in) throws IOException {
        return switch (compression) {
            case "gzip" -> new GZIPInputStream(in);
            case "deflate" -> new InflaterInputStream(in);
            case "zip" -> {
                ZipInputStream archive = new ZipInputStream(in);
                if (archive.getNextEntry() == null) {
                    throw new IOException("it is not a zip archive");
                }
                yield archive;
            }
            default ->
                throw new IOException("Waybill does not inflate " + compression + "; take a byte[] and do it there");
        };
    }
}
