package dev.waybill.webhook;

import dev.waybill.broker.QueueSettings;
import dev.waybill.broker.TopologySettings;
import dev.waybill.inbox.ListenerContainers;
import dev.waybill.message.Require;
import java.net.URI;
import java.net.http.HttpRequest;
import org.springframework.stereotype.Component;

/** Starts a consumer for each queue that has a webhook. */
@Component
final class Webhooks {

    Webhooks(TopologySettings settings, ListenerContainers containers) {
        for (QueueSettings queue : settings.queues()) {
            QueueSettings.Webhook webhook = queue.webhook();
            if (webhook != null) {
                String setting = "waybill.queues[" + queue.name() + "].webhook";
                String secret = webhook.secret();
                WebhookRequests requests = new WebhookRequests(
                        url(setting + ".url", webhook.url()),
                        secret == null ? null : Signer.of(setting + ".secret", secret));
                containers.consume(queue, new WebhookListener(requests, queue.handlerTimeout()));
            }
        }
    }

    /** A URL may hold a secret, so the error does not show it. */
    private static URI url(String setting, String given) {
        URI url;
        try {
            url = HttpRequest.newBuilder(URI.create(given.strip())).build().uri();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(setting + " must be an http or https URL with a host");
        }
        Require.that(
                url.getUserInfo() == null,
                setting,
                "has a user name, which would not be sent; use the secret to authenticate");
        return url;
    }
}
