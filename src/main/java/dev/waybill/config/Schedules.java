package dev.waybill.config;

import static java.util.Objects.requireNonNull;

import dev.waybill.message.Refusal;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.ScheduledAnnotationBeanPostProcessor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.scheduling.support.TaskUtils;

/**
 * Runs Waybill's {@code @Scheduled} methods, with a thread for each, so that one that waits holds up no other.
 * {@code @EnableScheduling} would put them on the application's scheduler, which has one thread by default, and would
 * start the application's own {@code @Scheduled} methods where it has not asked for that.
 */
public final class Schedules implements SmartLifecycle {

    /** Marks a {@code @Scheduled} method as Waybill's. */
    public static final String NAME = "waybill";

    private static final int SECONDS_TO_FINISH = 3;

    private final ConfigurableListableBeanFactory beans;
    private volatile @Nullable ThreadPoolTaskScheduler threads;

    Schedules(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public void start() {
        ScheduledAnnotationBeanPostProcessor methods = new ScheduledAnnotationBeanPostProcessor();
        for (String name : scheduledBeans(beans)) {
            methods.postProcessAfterInitialization(beans.getBean(name), name);
        }
        ThreadPoolTaskScheduler pool = new ThreadPoolTaskScheduler();
        pool.setPoolSize(methods.getScheduledTasks().size());
        pool.setThreadNamePrefix("waybill-schedule-");
        pool.setDaemon(true);
        pool.setErrorHandler(Schedules::logUnlessRedisIsAway);
        pool.setWaitForTasksToCompleteOnShutdown(true);
        pool.setAwaitTerminationSeconds(SECONDS_TO_FINISH);
        pool.initialize();
        methods.setScheduler(pool);
        methods.afterSingletonsInstantiated();
        threads = pool;
    }

    @Override
    public void stop() {
        ThreadPoolTaskScheduler pool = threads;
        threads = null;
        if (pool != null) {
            pool.shutdown();
            pool.getScheduledExecutor().shutdownNow();
        }
    }

    @Override
    public boolean isRunning() {
        return threads != null;
    }

    /** Stops after the consumers have drained, and before all that the methods use. */
    @Override
    public int getPhase() {
        return 400;
    }

    /** An outage is logged once, as a {@link Trouble}, and the next pass finds the same work. */
    private static void logUnlessRedisIsAway(Throwable failure) {
        if (!Refusal.is(Refusal.Reason.UNAVAILABLE, failure)) {
            TaskUtils.LOG_AND_SUPPRESS_ERROR_HANDLER.handleError(failure);
        }
    }

    private static List<String> scheduledBeans(ConfigurableListableBeanFactory beans) {
        return Stream.of(beans.getBeanDefinitionNames())
                .filter(name -> name.startsWith("dev.waybill."))
                .filter(name -> Stream.of(requireNonNull(beans.getType(name)).getDeclaredMethods())
                        .map(method -> method.getAnnotation(Scheduled.class))
                        .anyMatch(schedule ->
                                schedule != null && schedule.scheduler().equals(NAME)))
                .toList();
    }

    /** Spring shows a synthetic bean to no post-processor, so the application's scheduler does not run it as well. */
    static final class Hiding implements BeanFactoryPostProcessor {
        @Override
        public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
            scheduledBeans(beans)
                    .forEach(name -> ((AbstractBeanDefinition) beans.getBeanDefinition(name)).setSynthetic(true));
        }
    }
}
