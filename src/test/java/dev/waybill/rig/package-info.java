/** What tests share: Waybill on real servers, and clients to look at it from each side. */
package dev.waybill.rig;
