package dev.waybill.servers;

import com.github.dockerjava.api.DockerClient;
import java.util.List;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.WaitAllStrategy;

/** A server in a container. Testcontainers removes what it stops, so restarts go through the Docker client. */
final class ContainerInstance implements Instance {

    private final GenericContainer<?> container;
    private final DockerClient docker = DockerClientFactory.lazyClient();

    ContainerInstance(GenericContainer<?> container) {
        this.container = container;
        // Waits for nothing: Server has one test of readiness for first starts and restarts.
        container.setWaitStrategy(new WaitAllStrategy());
    }

    @Override
    public void start() {
        if (container.getContainerId() == null) {
            container.start();
        } else {
            docker.startContainerCmd(container.getContainerId()).exec();
        }
    }

    @Override
    public boolean isAlive() {
        return container.isRunning();
    }

    @Override
    public void kill() {
        docker.killContainerCmd(container.getContainerId()).exec();
        Waiting.until("the container ends", () -> !isAlive());
    }

    @Override
    public void stop() {
        docker.stopContainerCmd(container.getContainerId())
                .withTimeout((int) PATIENCE.toSeconds())
                .exec();
    }

    @Override
    public void freeze() {
        docker.pauseContainerCmd(container.getContainerId()).exec();
    }

    @Override
    public void thaw() {
        docker.unpauseContainerCmd(container.getContainerId()).exec();
    }

    @Override
    public String run(List<String> command) {
        var result = Unchecked.call(() -> container.execInContainer(command.toArray(String[]::new)));
        String output = result.getStdout() + result.getStderr();
        if (result.getExitCode() != 0) {
            throw new IllegalStateException(String.join(" ", command) + " failed:\n" + output);
        }
        return output;
    }

    @Override
    public String log() {
        return container.getLogs();
    }

    @Override
    public String hostForPeers() {
        return container
                .getCurrentContainerInfo()
                .getNetworkSettings()
                .getNetworks()
                .values()
                .iterator()
                .next()
                .getIpAddress();
    }

    @Override
    public void remove() {
        container.stop();
    }
}
