package dev.waybill.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.message.Require;
import dev.waybill.message.Text;
import dev.waybill.topology.QueueSettings;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import okhttp3.Credentials;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A webhook's settings, once they are checked. No error here shows a value, since any of them may be secret.
 *
 * @param headers the configured ones, with the credentials of the URL
 */
record WebhookTarget(HttpUrl url, List<WebhookSigner> signers, Map<String, String> headers, Redaction redaction) {
    private static final int MOST_SECRETS = 10;
    private static final int MOST_HEADERS = 50;
    private static final Pattern SET_BY_WAYBILL = Pattern.compile(
            "(?i)(webhook|waybill|ce)-.*|content-(type|length|encoding)|transfer-encoding|connection|accept-encoding|trace(parent|state)");

    private static final Logger log = LoggerFactory.getLogger(WebhookTarget.class);

    static WebhookTarget of(String setting, QueueSettings.Webhook webhook) {
        HttpUrl url = HttpUrl.parse(webhook.url().strip());
        if (url == null) {
            throw new IllegalArgumentException(setting + ".url must be an http or https URL with a host");
        }
        Require.that(url.isHttps() || webhook.sslBundle() == null, setting + ".ssl-bundle", "needs an https URL");
        Map<String, String> headers = headers(setting + ".headers", webhook.headers());
        if (!url.username().isEmpty() || !url.password().isEmpty()) {
            Require.that(
                    !headers.containsKey("Authorization"),
                    setting + ".headers",
                    "has Authorization, and the URL has a user name; give one of them");
            headers.put("Authorization", Credentials.basic(url.username(), url.password(), UTF_8));
        }
        Stream<@Nullable String> secrets = Stream.concat(
                Stream.of(webhook.secret(), url.password(), url.encodedQuery()),
                Stream.concat(webhook.secrets().stream(), headers.values().stream()));
        return new WebhookTarget(
                url,
                signers(setting, webhook),
                headers,
                Redaction.of(secrets.filter(Objects::nonNull).toList()));
    }

    @Override
    public String toString() {
        return "WebhookTarget";
    }

    private static List<WebhookSigner> signers(String setting, QueueSettings.Webhook webhook) {
        Require.between(setting + ".secrets (their number)", webhook.secrets().size(), 0, MOST_SECRETS);
        List<WebhookSigner> signers = new ArrayList<>();
        if (webhook.secret() != null) {
            signers.add(WebhookSigner.of(setting + ".secret", webhook.secret()));
            if (!signers.get(0).hasFittingLength()) {
                log.warn(
                        "{}.secret is not 24 to 64 bytes long, as Standard Webhooks asks. Add one that is to secrets, and then remove it",
                        setting);
            }
        }
        for (String secret : webhook.secrets()) {
            WebhookSigner signer = WebhookSigner.of(setting + ".secrets", Require.text(setting + ".secrets", secret));
            Require.that(
                    signer.hasFittingLength(),
                    setting + ".secrets",
                    "must each be 24 to 64 bytes long; leave an older one of another length in secret until it is replaced");
            signers.add(signer);
        }
        return signers;
    }

    private static Map<String, String> headers(String setting, Map<String, String> given) {
        Require.between(setting + " (their number)", given.size(), 0, MOST_HEADERS);
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        given.forEach((name, value) -> {
            String one = setting + "." + Text.oneLine(name);
            // A secret from a file often ends in a newline.
            String text = Require.text(one, value).strip();
            Require.that(name.matches("[\\w!#$%&'*+.^`|~-]+"), one, "is not a name that HTTP allows");
            Require.that(!SET_BY_WAYBILL.matcher(name).matches(), one, "is a header that Waybill sets itself");
            Require.that(text.matches("[ -~]{1,8192}"), one, "must be 1 to 8192 characters of printable ASCII");
            Require.that(headers.put(name, text) == null, one, "is given twice");
        });
        return headers;
    }

    /** Signs a call as the Standard Webhooks specification says: HMAC-SHA256 over {@code id.timestamp.body}. */
    static final class WebhookSigner {

        private static final String PREFIX = "whsec_";
        private static final String ALGORITHM = "HmacSHA256";

        private final SecretKeySpec key;

        private WebhookSigner(byte[] key) {
            this.key = new SecretKeySpec(key, ALGORITHM);
        }

        static WebhookSigner of(String setting, String secret) {
            String text = secret.strip();
            try {
                if (text.startsWith(PREFIX)) {
                    return new WebhookSigner(Base64.getDecoder().decode(text.substring(PREFIX.length())));
                }
            } catch (IllegalArgumentException notBase64) {
                // Its text would show a part of the secret.
            }
            throw new IllegalArgumentException(
                    setting + " must be whsec_ and then Base64; make one with: echo whsec_$(openssl rand -base64 32)");
        }

        /** The specification asks for 24 to 64 bytes. */
        boolean hasFittingLength() {
            return key.getEncoded().length >= 24 && key.getEncoded().length <= 64;
        }

        String sign(String id, long timestamp, byte[] body) {
            try {
                Mac mac = Mac.getInstance(ALGORITHM);
                mac.init(key);
                mac.update((id + "." + timestamp + ".").getBytes(UTF_8));
                return "v1," + Base64.getEncoder().encodeToString(mac.doFinal(body));
            } catch (GeneralSecurityException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
