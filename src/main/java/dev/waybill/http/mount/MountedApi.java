package dev.waybill.http.mount;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.config.Telemetry;
import dev.waybill.config.Troubles;
import dev.waybill.deadletter.DeadLetterReplay;
import dev.waybill.deadletter.DeadLetters;
import dev.waybill.http.mount.MountConfiguration.WebSettings;
import dev.waybill.message.Limits;
import dev.waybill.operations.BulkJobs;
import dev.waybill.operations.FailedMessages;
import dev.waybill.operations.MendedReplays;
import dev.waybill.operations.Overviews;
import dev.waybill.operations.Queues;
import dev.waybill.operations.Rates;
import dev.waybill.operations.Waits;
import dev.waybill.order.KeyLines;
import dev.waybill.outbox.Outbox;
import dev.waybill.outbox.Unsent;
import dev.waybill.topology.StaleBindings;
import dev.waybill.topology.TopologySettings;
import dev.waybill.tracking.Outcomes;
import dev.waybill.tracking.Waybills;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.AnnotatedBeanDefinitionReader;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.context.support.GenericWebApplicationContext;
import org.springframework.web.filter.CompositeFilter;
import org.springframework.web.servlet.DispatcherServlet;
import tools.jackson.databind.json.JsonMapper;

/**
 * The API as a servlet with a context of its own, which has no parent. So the application's JSON settings, controller
 * advice and security rules do not reach Waybill's routes, and Waybill's do not reach the application's.
 */
final class MountedApi extends HttpServlet {

    private static final long serialVersionUID = 1L;

    /** What the routes use of the application's context. */
    private static final List<Class<?>> SHARED = List.of(
            Limits.class,
            TopologySettings.class,
            Telemetry.class,
            Troubles.class,
            Outbox.class,
            Unsent.class,
            Waybills.class,
            Outcomes.class,
            DeadLetters.class,
            DeadLetterReplay.class,
            StaleBindings.class,
            Overviews.class,
            Rates.class,
            FailedMessages.class,
            Queues.class,
            KeyLines.class,
            Waits.class,
            MendedReplays.class,
            BulkJobs.class);

    private record Running(GenericWebApplicationContext context, DispatcherServlet routes, Filter filters) {}

    private final transient ApplicationContext application;
    private final transient WebSettings settings;
    private transient volatile @Nullable Running running;

    MountedApi(ApplicationContext application, WebSettings settings) {
        this.application = application;
        this.settings = settings;
    }

    @Override
    public void init() throws ServletException {
        GenericWebApplicationContext context = new GenericWebApplicationContext(getServletContext());
        context.setClassLoader(application.getClassLoader());
        context.setEnvironment((ConfigurableEnvironment) application.getEnvironment());
        new AnnotatedBeanDefinitionReader(context).register(MountedApiConfiguration.class);
        context.getBeanFactory().registerSingleton("webSettings", settings);
        SHARED.forEach(type -> context.getBeanFactory().registerSingleton(type.getName(), application.getBean(type)));
        context.refresh();

        DispatcherServlet routes = new DispatcherServlet(context);
        routes.setPublishContext(false);
        routes.setPublishEvents(false);
        routes.init(getServletConfig());
        CompositeFilter filters = new CompositeFilter();
        filters.setFilters(context.getBeanProvider(Filter.class).orderedStream().toList());
        running = new Running(context, routes, filters);
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response)
            throws ServletException, IOException {
        if (request.getPathInfo() == null) {
            // The console's links are relative.
            response.sendRedirect(request.getContextPath() + settings.basePath() + "/");
            return;
        }
        Running api = requireNonNull(
                running, "Waybill's API needs a real web server, not MockMvc; use webEnvironment = RANDOM_PORT");
        api.filters().doFilter(request, new ProblemsForErrors(response), api.routes()::service);
    }

    @Override
    public void destroy() {
        Running api = running;
        if (api != null) {
            api.context().close();
        }
    }

    /** {@code sendError} would show the application's error page. */
    private static final class ProblemsForErrors extends HttpServletResponseWrapper {

        ProblemsForErrors(HttpServletResponse response) {
            super(response);
        }

        @Override
        public void sendError(int status) throws IOException {
            sendError(status, null);
        }

        @Override
        public void sendError(int status, @Nullable String detail) throws IOException {
            setStatus(status);
            setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
            getOutputStream()
                    .write(JsonMapper.shared()
                            .writeValueAsBytes(Map.of(
                                    "status", status,
                                    "title", HttpStatus.valueOf(status).getReasonPhrase(),
                                    "detail", requireNonNullElse(detail, "the path or a header is not valid"))));
        }
    }
}
