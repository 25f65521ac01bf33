package dev.waybill.api.access;

/** What a token may do. {@link AccessRules} has the routes of each. */
enum Role {
    PUBLISHER,
    VIEWER,
    OPERATOR
}
