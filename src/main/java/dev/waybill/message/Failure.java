package dev.waybill.message;

/** Why an attempt to publish or to handle a message failed. The detail is cut to 500 bytes. */
public record Failure(String code, String detail) {

    public Failure {
        detail = Text.cut(detail, 500);
    }
}
