package dev.waybill.http;

import dev.waybill.topology.StaleBindings;
import dev.waybill.topology.StaleBindings.StaleBinding;
import io.swagger.v3.oas.annotations.Operation;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Removes bindings that have left the settings. */
@RestController
@io.swagger.v3.oas.annotations.tags.Tag(name = "Queues")
class BindingController {
    private final StaleBindings bindings;

    BindingController(StaleBindings bindings) {
        this.bindings = bindings;
    }

    @DeleteMapping("/api/bindings/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @Operation(summary = "Remove a binding that is no longer configured; the overview has its id")
    void removeBinding(@PathVariable String id) {
        StaleBinding binding = bindings.remove(id);
        AuditLog.record("removed binding", "%s of %s to %s".formatted(id, binding.queue(), binding.exchange()));
    }
}
