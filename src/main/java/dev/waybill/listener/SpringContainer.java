package dev.waybill.listener;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Channel;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.aopalliance.aop.Advice;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageListener;
import org.springframework.amqp.listener.ConditionalRejectingErrorHandler;
import org.springframework.amqp.rabbit.batch.BatchingStrategy;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.DirectMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.MethodRabbitListenerEndpoint;
import org.springframework.amqp.rabbit.listener.MultiMethodRabbitListenerEndpoint;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpoint;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.adapter.MessagingMessageListenerAdapter;
import org.springframework.amqp.rabbit.listener.api.ChannelAwareMessageListener;
import org.springframework.amqp.rabbit.listener.api.RabbitListenerErrorHandler;
import org.springframework.amqp.rabbit.support.MessagePropertiesConverter;
import org.springframework.amqp.support.converter.MessagingMessageConverterAdapter;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.ErrorHandler;
import org.springframework.util.ReflectionUtils;

/**
 * A container that the application's own factory has built, and that is never started. Waybill reads its settings and calls
 * its listener through it, so that all the application has set up there still runs. Spring keeps most of that protected, and
 * this is the only class of the package that reaches in.
 */
record SpringContainer(AbstractMessageListenerContainer container, RabbitListenerEndpoint endpoint) {

    /** The retries that the application has set up, which Waybill's must not multiply. */
    enum OwnRetries {
        NONE,
        /** An exception that comes out of them is final. */
        IN_ONE_RUN,
        /** A stateful interceptor, which counts the broker's redeliveries and waits between them itself. */
        BY_REDELIVERY
    }

    private static final Method EXECUTE = method("executeListener", Channel.class, Object.class);

    /** As a person would look for it. */
    String name() {
        if (!(endpoint instanceof MethodRabbitListenerEndpoint listener)) {
            return String.valueOf(endpoint.getId());
        }
        Method method = listener.getMethod();
        return method == null ? type().getName() : method.getDeclaringClass().getName() + "." + method.getName();
    }

    List<String> queues() {
        return Stream.of(container.getQueueNames()).distinct().toList();
    }

    MessageListener listener() {
        return (MessageListener) requireNonNull(container.getMessageListener());
    }

    Class<?> type() {
        return AopUtils.getTargetClass(
                endpoint instanceof MethodRabbitListenerEndpoint listener ? listener.getBean() : listener());
    }

    /** The annotated method, or the handlers of a class. None for a listener that is registered in code. */
    List<Method> methods() {
        if (endpoint instanceof MultiMethodRabbitListenerEndpoint) {
            return read(endpoint, "methods", List.class).stream()
                    .flatMap(all -> ((List<?>) all).stream())
                    .map(Method.class::cast)
                    .toList();
        }
        return endpoint instanceof MethodRabbitListenerEndpoint listener
                ? Stream.ofNullable(listener.getMethod()).toList()
                : List.of();
    }

    /** Those of the methods, also where they are overridden, and of the class. */
    Stream<Annotation> annotations() {
        return Stream.concat(
                        Stream.of(type()),
                        methods().stream().map(method -> AopUtils.getMostSpecificMethod(method, type())))
                .flatMap(element ->
                        MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY).stream())
                .map(found -> found.synthesize());
    }

    /** The payload types of a class's handlers, with that of its default one under {@code true}. Empty for any other listener. */
    Map<Type, Boolean> handlerTypes() {
        Map<Type, Boolean> types = new LinkedHashMap<>();
        if (endpoint instanceof MultiMethodRabbitListenerEndpoint) {
            Optional<Method> fallback = read(endpoint, "defaultMethod", Method.class);
            for (Method handler : methods()) {
                read(
                                new MessagingMessageConverterAdapter(null, handler, false, Channel.class),
                                "inferredArgumentType",
                                Type.class)
                        .ifPresent(type ->
                                types.put(type, fallback.filter(handler::equals).isPresent()));
            }
        }
        return types;
    }

    /** Whether the delivery is still open when the listener returns with no answer. */
    boolean answersItself() {
        boolean hasChannel = methods().isEmpty()
                ? listener() instanceof ChannelAwareMessageListener
                : methods().stream()
                        .flatMap(method -> Stream.of(method.getParameterTypes()))
                        .anyMatch(Channel.class::equals);
        return listener().isAsyncReplies()
                || (hasChannel && container.getAcknowledgeMode().isManual());
    }

    /** The most that it would run at once. A direct container has so many for each queue. */
    int consumers() {
        return container instanceof SimpleMessageListenerContainer
                ? setting("maxConcurrentConsumers", Integer.class)
                        .or(() -> setting("concurrentConsumers", Integer.class))
                        .orElseThrow()
                : setting("consumersPerQueue", Integer.class).orElse(1);
    }

    int consumersOfAllQueues() {
        return consumers() * (container instanceof DirectMessageListenerContainer ? queues().size() : 1);
    }

    int prefetch() {
        return setting("prefetchCount", Integer.class).orElseThrow();
    }

    boolean is(String flag) {
        return setting(flag, Boolean.class).orElseThrow();
    }

    List<Advice> advice() {
        return List.of(setting("adviceChain", Advice[].class).orElseThrow());
    }

    /** By name, since those of the library spring-retry count too. An annotation does only where the settings were not written with it in mind. */
    OwnRetries ownRetries(boolean adopted) {
        return Stream.concat(
                        advice().stream().map(Object::getClass),
                        annotations().filter(any -> adopted).map(Annotation::annotationType))
                .map(type -> type.getSimpleName())
                .filter(name -> name.matches(".*RetryOperationsInterceptor|Retryable"))
                .map(name -> name.startsWith("Stateful") ? OwnRetries.BY_REDELIVERY : OwnRetries.IN_ONE_RUN)
                .findFirst()
                .orElse(OwnRetries.NONE);
    }

    <T> Optional<T> setting(String field, Class<T> type) {
        return read(container, field, type);
    }

    MessagePropertiesConverter propertiesConverter() {
        return setting("messagePropertiesConverter", MessagePropertiesConverter.class)
                .orElseThrow();
    }

    boolean holdsSeveral(Message message) {
        return is("deBatchingEnabled")
                && setting("batchingStrategy", BatchingStrategy.class)
                        .orElseThrow()
                        .canDebatch(message.getMessageProperties());
    }

    /** Empty while it has Spring's default one, unchanged. */
    Optional<ErrorHandler> ownErrorHandler() {
        ErrorHandler handler = container.getErrorHandler();
        boolean isDefault = handler.getClass() == ConditionalRejectingErrorHandler.class
                && read(handler, "exceptionStrategy", Object.class)
                                .orElseThrow()
                                .getClass()
                        == ConditionalRejectingErrorHandler.DefaultExceptionStrategy.class
                && !read(handler, "stopListenerOnFatal", Boolean.class).orElseThrow();
        return isDefault ? Optional.empty() : Optional.of(handler);
    }

    /** Those of its transaction manager, unless it has none or that is this one. */
    TransactionOperations transactionsUnless(@Nullable PlatformTransactionManager covered) {
        return setting("transactionManager", PlatformTransactionManager.class)
                .filter(manager -> !manager.equals(covered))
                .<TransactionOperations>map(manager -> new TransactionTemplate(
                        manager,
                        setting("transactionAttribute", TransactionAttribute.class)
                                .orElseThrow()))
                .orElse(TransactionOperations.withoutTransaction());
    }

    /**
     * Readies it for {@link #execute}.
     *
     * @param innermost runs inside all of the application's advice
     * @param ofFutures gets the exception of a future, of which the channel would see only a reject
     */
    void prepare(Advice innermost, RabbitListenerErrorHandler ofFutures) {
        container.setAdviceChain(
                Stream.concat(advice().stream(), Stream.of(innermost)).toArray(Advice[]::new));
        if (listener() instanceof MessagingMessageListenerAdapter adapter
                && adapter.isAsyncReplies()
                && read(adapter, "errorHandler", Object.class).isEmpty()
                && !read(adapter, "returnExceptions", Boolean.class).orElseThrow()) {
            new DirectFieldAccessor(adapter).setPropertyValue("errorHandler", (RabbitListenerErrorHandler)
                    (message, channel, converted, failure) -> {
                        // By this text Spring tells it from one that the call itself has thrown.
                        if (!"Async Fail".equals(failure.getMessage())) {
                            throw failure;
                        }
                        return ofFutures.handleError(message, channel, converted, failure);
                    });
        }
        container.afterPropertiesSet();
        ReflectionUtils.invokeMethod(method("checkObservation"), container);
        // It refuses each message unless it is running. It is still not active, so it leaves its error handler to us.
        setRunning(container);
    }

    /** Runs the post-processors, the advice and the listener. */
    void execute(Channel channel, Message message) {
        ReflectionUtils.invokeMethod(EXECUTE, container, channel, message);
    }

    static void setRunning(AbstractMessageListenerContainer container) {
        new DirectFieldAccessor(container).setPropertyValue("running", true);
    }

    private static <T> Optional<T> read(Object owner, String field, Class<T> type) {
        return Optional.ofNullable(new DirectFieldAccessor(owner).getPropertyValue(field))
                .map(type::cast);
    }

    private static Method method(String name, Class<?>... parameters) {
        Method method =
                requireNonNull(ReflectionUtils.findMethod(AbstractMessageListenerContainer.class, name, parameters));
        ReflectionUtils.makeAccessible(method);
        return method;
    }
}
