package dev.waybill.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.impl.LongStringHelper;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;

/** Random values of every kind that AMQP carries, for seeded property tests. */
public final class Samples {
    private static final int[] CHARACTERS =
            "az09 _-.:{}%\"\\\n\u0000\u00e9\u20ac\ud83d\ude00".codePoints().toArray();

    private Samples() {}

    public static byte[] bytes(Random random, int most) {
        byte[] bytes = new byte[random.nextInt(most + 1)];
        random.nextBytes(bytes);
        return bytes;
    }

    /** Up to this many characters, of one to four bytes each. */
    public static String text(Random random, int most) {
        int[] points = random.ints(random.nextInt(most + 1), 0, CHARACTERS.length)
                .map(i -> CHARACTERS[i])
                .toArray();
        return new String(points, 0, points.length);
    }

    public static BasicProperties.Builder properties(Random random) {
        Supplier<String> optional = () -> random.nextBoolean() ? null : text(random, 60);
        return new BasicProperties.Builder()
                .contentType(optional.get())
                .contentEncoding(optional.get())
                .correlationId(optional.get())
                .replyTo(optional.get())
                .type(optional.get())
                .appId(optional.get())
                .deliveryMode(1 + random.nextInt(2))
                .priority(random.nextBoolean() ? null : random.nextInt(10))
                .timestamp(random.nextBoolean() ? null : time(random))
                .headers(table(random, 2));
    }

    private static Map<String, Object> table(Random random, int depth) {
        Map<String, Object> table = new HashMap<>();
        for (int left = random.nextInt(8); left > 0; left--) {
            table.put("h" + text(random, 10), value(random, depth));
        }
        return table;
    }

    private static Object value(Random random, int depth) {
        return switch (random.nextInt(depth == 0 ? 12 : 14)) {
            case 0 -> null;
            case 1 -> random.nextBoolean();
            case 2 -> (byte) random.nextInt();
            case 3 -> (short) random.nextInt();
            case 4 -> random.nextInt();
            case 5 -> random.nextLong();
            case 6 -> random.nextFloat();
            case 7 -> random.nextDouble();
            case 8 -> BigDecimal.valueOf(random.nextInt(1_000_000), random.nextInt(5));
            case 9 -> time(random);
            case 10 -> bytes(random, 40);
            case 11 ->
                LongStringHelper.asLongString(
                        random.nextBoolean()
                                ? bytes(random, 1500)
                                : text(random, 40).getBytes(UTF_8));
            case 12 -> new ArrayList<>(table(random, depth - 1).values());
            default -> table(random, depth - 1);
        };
    }

    private static Date time(Random random) {
        return Date.from(Instant.ofEpochSecond(random.nextInt(Integer.MAX_VALUE)));
    }
}
