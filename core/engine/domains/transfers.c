/* transfers.c: the host's part in a step, and the way of a message between the device and the host. */
#include "domains.h"

#include <string.h>

/* A GPU's kernels write a message of up to this many bytes straight into the host's memory, which is soonest. A longer
 * one would stall all other kernels, so it is copied. */
enum { SHORT_MESSAGE = 2048 };

orr_array *host_message_array(orr_context *context, const char *name, orr_word word, size_t count) {
  const orr_sim *sim = context->sim;
  const bool is_copied = sim->division && sim->target.is_gpu && count * word_bytes(sim, word) > SHORT_MESSAGE;
  orr_array *array = make_array(context, name, word, count, sim->division && !is_copied);
  if (!is_copied) return array;
  char other_name[300];
  snprintf(other_name, sizeof other_name, "%s in transit", name);
  orr_array *in_transit = ((owned_array *)array)->in_transit = make_array(context, other_name, word, count, true);
  array->message = in_transit->data;
  return array;
}

orr_array *host_exchange_array(orr_context *context, const char *name, orr_word word, size_t count) {
  const orr_network *network = context->sim->domain.network;
  return (network && network->takes_device_memory ? host_array : host_message_array)(context, name, word, count);
}

static orr_array *on_host(orr_array *array) {
  return array && ((owned_array *)array)->in_transit ? ((owned_array *)array)->in_transit : array;
}

static void emit_copy(orr_context *context, orr_copy copy) {
  if (copy.from != copy.to) emit_bound(context, "copy", (orr_bound_op){.copy = copy});
}

void emit_own_transfer(orr_context *context, orr_transfer transfer, size_t user_bytes) {
  if (!next_op(context) || !context->sim->division) return;
  void *kept = user_bytes ? memcpy(host_allocate(context, 1, user_bytes), transfer.user, user_bytes) : NULL;
  orr_array *sent = transfer.sent, *received = transfer.received;
  transfer.user = kept ?: transfer.user, transfer.sent = on_host(sent), transfer.received = on_host(received);
  emit_copy(context, (orr_copy){sent, transfer.sent, transfer.length, transfer.user, false});
  emit_bound(context, transfer.name, (orr_bound_op){.transfer = transfer, .arguments = kept});
  emit_copy(context, (orr_copy){transfer.received, received, transfer.length, transfer.user, true});
}

void host_emit_transfer(orr_context *context, const orr_transfer *transfer) {
  if (next_op(context) && !leaves_out(context, NULL)) emit_own_transfer(context, *transfer, 0);
}
