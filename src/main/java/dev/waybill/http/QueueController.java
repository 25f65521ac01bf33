package dev.waybill.http;

import dev.waybill.http.access.Callers;
import dev.waybill.message.Page;
import dev.waybill.operations.Queues;
import dev.waybill.topology.StaleBindings;
import dev.waybill.topology.StaleBindings.StaleBinding;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Shows, pauses and resumes queues, and removes bindings that have left the settings. */
@RestController
@RequestMapping("/api")
@Tag(name = "Queues")
class QueueController {

    private final Queues queues;
    private final StaleBindings bindings;

    QueueController(Queues queues, StaleBindings bindings) {
        this.queues = queues;
        this.bindings = bindings;
    }

    @GetMapping("/queues")
    @Operation(summary = "List the configured queues")
    Page<Queues.Status> listQueues(
            @RequestParam(required = false) @Nullable String queue, @ParameterObject PageParameters paging) {
        return queues.list(Callers.scope(), queue, paging.cursor(), paging.size());
    }

    @PostMapping("/queues/pause")
    @Operation(summary = "Pause a queue whose name a path cannot carry")
    Queues.Status pauseQueueByQuery(@RequestParam String queue) {
        return pauseQueue(queue);
    }

    @PostMapping("/queues/resume")
    @Operation(summary = "Resume a queue whose name a path cannot carry")
    Queues.Status resumeQueueByQuery(@RequestParam String queue) {
        return resumeQueue(queue);
    }

    @PostMapping("/queues/{name}/pause")
    @Operation(summary = "Stop consuming a queue, on every instance")
    Queues.Status pauseQueue(@PathVariable String name) {
        Queues.Status status = queues.setPaused(Callers.scope(), name, true);
        AuditLog.record("paused queue", name);
        return status;
    }

    @PostMapping("/queues/{name}/resume")
    @Operation(summary = "Consume a paused queue again")
    Queues.Status resumeQueue(@PathVariable String name) {
        Queues.Status status = queues.setPaused(Callers.scope(), name, false);
        AuditLog.record("resumed queue", name);
        return status;
    }

    @DeleteMapping("/bindings/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @Operation(summary = "Remove a binding that is no longer configured; the overview has its id")
    void removeBinding(@PathVariable String id) {
        StaleBinding binding = bindings.remove(id);
        AuditLog.record("removed binding", "%s of %s to %s".formatted(id, binding.queue(), binding.exchange()));
    }
}
