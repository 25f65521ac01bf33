/** The {@code demo} profile's order listener. It uses Spring alone, as your own listeners would. */
@NullMarked
package dev.waybill.example;

import org.jspecify.annotations.NullMarked;
