/* Sending and receiving. What is sent lies at once in the receiver's queue, and is charged against
 * a buffer until it is read. How much Linux's buffers hold depends on its version and its settings;
 * ours hold no less than its usual ones, so that a send blocks only where a real one could. */
#include "guest/loader/space.h"
#include "guest/os/process.h"
#include "guest/os/sockets/socket.h"

enum {
    /* What Linux charges at least for a message, and for its record of one. */
    CHARGE_MIN = 768,
    RECORD_BYTES = 576,
    /* A stream is cut into parcels of at most this. */
    UNIX_PARCEL_BYTES = 36544,
    TCP_PARCEL_BYTES = 65536,
    UDP_BYTES_MAX = 65507,
    UNIX_HEADER_BYTES = 32,
};
/* TCP lets its buffer grow to this, unless the program has set a size. */
#define TCP_SEND_BYTES_MAX (4 * MIB)

/* A message, or a stretch of a stream. */
struct parcel {
    struct parcel *next;
    size_t size; /* of what is still unread */
    size_t charge;
    struct socket *payer;
    struct address sender; /* of a message */
    struct description **passed;
    size_t passed_count;
};

static size_t send_capacity(const struct socket *socket)
{
    size_t size = (size_t)socket->options[OPTION_SEND_BYTES];
    if (!is_tcp(socket) || !socket->peer)
        return size;
    return (socket->send_bytes_are_set ? size : TCP_SEND_BYTES_MAX) +
           (size_t)socket->peer->options[OPTION_RECEIVE_BYTES];
}

/* poll is more reluctant than a send, so that a writer is not woken for a few bytes. */
bool socket_is_writable(const struct socket *socket)
{
    if (is_tcp(socket))
        return socket->output_ended || socket->charged <= send_capacity(socket) / 3 * 2;
    return is_udp(socket) || socket->charged <= send_capacity(socket) / 4;
}

static void refund(struct parcel *parcel, size_t charge)
{
    struct socket *payer = parcel->payer;
    bool is_news = payer->family == AF_UNIX || !socket_is_writable(payer);
    parcel->charge -= charge;
    payer->charged -= charge;
    inode_changed(payer->description.inode, is_news && socket_is_writable(payer) ? POLLOUT : 0);
}

static void release_passed(struct parcel *parcel)
{
    while (parcel->passed_count > 0)
        description_release(parcel->passed[--parcel->passed_count]);
}

/* Removes so much of the first parcel. */
static void consume(struct socket *socket, size_t size)
{
    struct parcel *parcel = socket->first_parcel;
    if (size)
        queue_drop(&socket->received, size);
    parcel->size -= size;
    if (parcel->size == 0) {
        socket->first_parcel = parcel->next;
        if (!parcel->next)
            socket->last_parcel = NULL;
        parcel->next = socket->spare_parcels;
        socket->spare_parcels = parcel;
    }
    if (parcel->size == 0 || is_tcp(socket))
        refund(parcel, is_tcp(socket) ? size : parcel->charge);
    release_passed(parcel);
    inode_changed(socket->description.inode, 0);
}

void socket_drop_received(struct socket *socket)
{
    while (socket->first_parcel)
        consume(socket, socket->first_parcel->size);
}

size_t socket_unread_bytes(struct description *description)
{
    const struct socket *socket = (struct socket *)description;
    return socket->type == SOCK_DGRAM && socket->first_parcel ? socket->first_parcel->size
                                                              : socket->received.size;
}

/* Those for which the receiver has no room are lost. */
static void hand_over(const struct parcel *parcel, const struct transfer *transfer)
{
    struct message *message = transfer->message;
    for (size_t i = 0; message && i < parcel->passed_count; i++) {
        if (i == message->descriptor_room || descriptors_free_count() == 0) {
            message->flags |= MSG_CTRUNC;
            return;
        }
        parcel->passed[i]->references++;
        message->descriptors[message->descriptor_count++] = descriptor_add(
            parcel->passed[i], 0, transfer->flags & MSG_CMSG_CLOEXEC ? O_CLOEXEC : 0);
    }
}

static ssize_t read_message(struct socket *socket, struct transfer *transfer)
{
    const struct parcel *parcel = socket->first_parcel;
    size_t whole = parcel->size, size = queue_peek(&socket->received, transfer, whole);
    transfer->flags &= ~MSG_WAITALL;
    if (transfer->message && (parcel->sender.port || parcel->sender.name_size))
        address_write(socket, &parcel->sender, &transfer->message->address);
    if (transfer->message && size < whole)
        transfer->message->flags |= MSG_TRUNC;
    hand_over(parcel, transfer);
    if (!(transfer->flags & MSG_PEEK))
        consume(socket, whole);
    return (ssize_t)(transfer->flags & MSG_TRUNC ? whole : size);
}

/* A read ends with the first parcel that passes descriptors. */
static ssize_t read_stream(struct socket *socket, struct transfer *transfer)
{
    const struct parcel *last = socket->first_parcel;
    size_t size = last->size;
    for (; size < transfer_left(transfer) && !last->passed_count && last->next; size += last->size)
        last = last->next;
    bool peeks = transfer->flags & MSG_PEEK;
    if (peeks && (transfer->flags & MSG_WAITALL) && is_tcp(socket) && !socket->input_ended &&
        size < transfer_left(transfer) && transfer_waits(&socket->description, transfer))
        return -EAGAIN;
    if (peeks || last->passed_count)
        transfer->flags &= ~MSG_WAITALL;
    if (transfer->message && socket->peer->own.name_size)
        address_write(socket, &socket->peer->own, &transfer->message->address);
    size = queue_peek(&socket->received, transfer, size);
    hand_over(last, transfer);
    for (size_t left = peeks ? 0 : size, piece; left > 0; left -= piece)
        consume(socket, piece = MIN(left, socket->first_parcel->size));
    return (ssize_t)size;
}

ssize_t socket_read(struct description *description, struct transfer *transfer)
{
    struct socket *socket = (struct socket *)description;
    if (transfer->size == 0 && !transfer->message)
        return 0;
    if (socket->type != SOCK_STREAM && socket->error)
        return socket_take_error(socket);
    if (socket->first_parcel)
        return socket->type == SOCK_STREAM ? read_stream(socket, transfer)
                                           : read_message(socket, transfer);
    /* TCP's EPIPE follows the peer's end of data, which a reader sees instead. */
    if (socket->error && socket->error != EPIPE && !transfer->done)
        return socket_take_error(socket);
    if (socket->type == SOCK_DGRAM)
        return socket->input_ended && transfer_waits(description, transfer) ? 0 : -EAGAIN;
    if (socket->state == SOCKET_UNCONNECTED || socket->state == SOCKET_LISTENING)
        return socket->family == AF_UNIX && socket->type == SOCK_STREAM ? -EINVAL : -ENOTCONN;
    return socket->input_ended ? 0 : -EAGAIN;
}

static struct parcel *add_parcel(struct socket *receiver, struct socket *payer)
{
    struct parcel *parcel = receiver->spare_parcels;
    if (parcel)
        receiver->spare_parcels = parcel->next;
    else
        parcel = engine_allocate(sizeof *parcel);
    *parcel = (struct parcel){.payer = payer};
    if (receiver->last_parcel)
        receiver->last_parcel->next = parcel;
    else
        receiver->first_parcel = parcel;
    return receiver->last_parcel = parcel;
}

/* The descriptors go with a transfer's first parcel. */
static size_t count_passed(const struct socket *socket, const struct transfer *transfer)
{
    return socket->family == AF_UNIX && transfer->message && transfer->done == 0
               ? transfer->message->descriptor_count
               : 0;
}

static struct parcel *deliver(struct socket *socket, struct socket *receiver,
                              struct transfer *transfer, size_t size)
{
    struct parcel *parcel = is_tcp(socket) && receiver->last_parcel
                                ? receiver->last_parcel
                                : add_parcel(receiver, is_udp(socket) ? receiver : socket);
    parcel->passed_count = count_passed(socket, transfer);
    if (parcel->passed_count)
        parcel->passed = engine_allocate(parcel->passed_count * sizeof(struct description *));
    for (size_t i = 0; i < parcel->passed_count; i++) {
        parcel->passed[i] = descriptor_find(transfer->message->descriptors[i]);
        parcel->passed[i]->references++;
    }
    queue_append(&receiver->received, transfer, size);
    size_t charge = is_tcp(socket) ? size : MAX(size + RECORD_BYTES, CHARGE_MIN);
    parcel->size += size;
    parcel->charge += charge;
    parcel->payer->charged += charge;
    return parcel;
}

static ssize_t discard(struct transfer *transfer, size_t size)
{
    engine_progress();
    return (ssize_t)transfer_get(transfer, NULL, size);
}

static ssize_t write_stream(struct socket *socket, struct transfer *transfer)
{
    if (is_tcp(socket) && socket->error && !transfer->done)
        return socket_take_error(socket);
    if (socket->state == SOCKET_CONNECTING)
        return -EAGAIN;
    if (socket->state != SOCKET_CONNECTED)
        return is_tcp(socket) ? -EPIPE : -ENOTCONN;
    if (is_tcp(socket) && socket->error == ECONNRESET)
        return -ECONNRESET; /* what has been sent is the result, and the next call gives this */
    if (socket->output_ended)
        return -EPIPE;
    if (transfer_left(transfer) == 0)
        return 0;
    /* TCP learns that nobody reads only from the answer to what it sends. */
    if (is_closed(socket->peer)) {
        socket_reset(socket, EPIPE);
        return discard(transfer, TCP_PARCEL_BYTES);
    }
    size_t before = transfer->done, capacity = send_capacity(socket);
    size_t most = is_tcp(socket) ? TCP_PARCEL_BYTES : MIN(capacity / 2, UNIX_PARCEL_BYTES);
    while (transfer_left(transfer) && socket->charged < capacity)
        deliver(socket, socket->peer, transfer, MIN(transfer_left(transfer), most));
    if (transfer->done == before)
        return -EAGAIN;
    inode_publish(socket->peer->description.inode, POLLIN);
    return (ssize_t)(transfer->done - before);
}

static ssize_t post(struct socket *socket, struct socket *receiver, const struct address *target,
                    struct transfer *transfer)
{
    deliver(socket, receiver, transfer, transfer->size)->sender = address_of_sender(socket, target);
    inode_publish(receiver->description.inode, POLLIN);
    return (ssize_t)transfer->size;
}

/* What nobody takes is lost. Only a connected sender hears of a closed port. */
static ssize_t write_udp(struct socket *socket, const struct address *target,
                         struct transfer *transfer)
{
    if (transfer->size > UDP_BYTES_MAX)
        return -EMSGSIZE;
    if (socket_take_port(socket))
        return -EAGAIN;
    struct socket *receiver = address_find_socket(socket, target);
    if (receiver && receiver->charged <= (size_t)receiver->options[OPTION_RECEIVE_BYTES])
        return post(socket, receiver, target, transfer);
    if (!receiver && socket->state == SOCKET_CONNECTED) {
        socket->error = ECONNREFUSED;
        inode_changed(socket->description.inode, POLLHUP);
    }
    return discard(transfer, SIZE_MAX);
}

static ssize_t write_unix_message(struct socket *socket, const struct address *target,
                                  struct transfer *transfer)
{
    if (transfer->size > send_capacity(socket) - UNIX_HEADER_BYTES)
        return -EMSGSIZE;
    struct socket *receiver = target ? address_find_socket(socket, target) : socket->peer;
    if (receiver && is_closed(receiver)) {
        socket->peer = NULL;
        socket->state = SOCKET_UNCONNECTED;
        socket_drop_received(socket);
        inode_changed(socket->description.inode, 0);
    }
    if (!receiver || is_closed(receiver))
        return -ECONNREFUSED;
    if (receiver->type != socket->type)
        return -EPROTOTYPE;
    if (receiver->peer && receiver->peer != socket)
        return -EPERM;
    if (receiver->input_ended)
        return -EPIPE;
    return socket->charged < send_capacity(socket) ? post(socket, receiver, target, transfer)
                                                   : -EAGAIN;
}

static ssize_t write_message(struct socket *socket, struct transfer *transfer)
{
    /* Only streams raise SIGPIPE. */
    transfer->flags |= MSG_NOSIGNAL;
    struct address target = socket->remote;
    bool is_addressed =
        socket->type == SOCK_DGRAM && transfer->message && transfer->message->address.size;
    int error =
        is_addressed ? address_read_target(socket, &transfer->message->address, &target) : 0;
    if (error || socket->error)
        return error ? error : socket_take_error(socket);
    if (!is_addressed && socket->state != SOCKET_CONNECTED)
        return is_udp(socket) ? -EDESTADDRREQ : -ENOTCONN;
    if (socket->output_ended)
        return -EPIPE;
    return is_udp(socket) ? write_udp(socket, &target, transfer)
                          : write_unix_message(socket, is_addressed ? &target : NULL, transfer);
}

ssize_t socket_write(struct description *description, struct transfer *transfer)
{
    struct socket *socket = (struct socket *)description;
    for (size_t i = 0; i < count_passed(socket, transfer); i++)
        if (!descriptor_find(transfer->message->descriptors[i]))
            return -EBADF;
    if (socket->type != SOCK_STREAM)
        return write_message(socket, transfer);
    if (!is_tcp(socket) && transfer->message && transfer->message->address.size)
        return socket->state == SOCKET_CONNECTED ? -EISCONN : -EOPNOTSUPP;
    return write_stream(socket, transfer);
}
