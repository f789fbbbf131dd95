// A handler in C: consumes an access log's ring, and prints each record.
//
//   aakit gen -o rtl
//   cc -std=c99 -I rtl -o consume consume.c
//   ./consume RING_FILE HEAD TAIL
//
// Here the ring is a dump, and the counters are arguments. On a live unit, call
// consume() between the doorbell accesses that docs/guides/drivers.md shows.
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "aa_iommu.h"

#define MAX_DATA 4096 // a request stays within a page

struct ring {
    const uint8_t *bytes;
    uint32_t size; // a power of two
    uint32_t head; // counts bytes, and wraps at 2^32
};

typedef void handler(const struct aa_record *record, const uint8_t *data);

// Copies n bytes from a position of the ring, going round its end if need be.
static void copy_out(void *to, const struct ring *ring, uint32_t position, uint32_t n)
{
    uint32_t offset = position & (ring->size - 1);
    uint32_t first = n < ring->size - offset ? n : ring->size - offset;
    memcpy(to, ring->bytes + offset, first);
    memcpy((uint8_t *)to + first, ring->bytes, n - first);
}

// Hands over each record before tail, and moves ring->head past it.
// Returns -1, with head on the spot, if what lies there is not a record.
static int consume(struct ring *ring, uint32_t tail, handler *handle)
{
    while (ring->head != tail) {
        struct aa_record record;
        uint8_t data[MAX_DATA];

        copy_out(&record, ring, ring->head, sizeof record);
        if (record.size % AA_RECORD_ALIGN != 0 || record.size > tail - ring->head ||
            record.size < sizeof record + record.data_len || record.data_len > sizeof data)
            return -1;
        copy_out(data, ring, ring->head + AA_RECORD_HEADER_BYTES, record.data_len);
        handle(&record, data);
        ring->head += record.size;
    }
    return 0;
}

static void print_record(const struct aa_record *record, const uint8_t *data)
{
    const char *kind = record->kind == AA_KIND_PUT ? "put" : record->kind == AA_KIND_GET ? "get" : "atomic";
    const char *outcome = record->flags & AA_RECORD_FAILED    ? "failed"
                          : record->flags & AA_RECORD_ALLOWED ? "performed"
                          : record->kind == AA_KIND_PUT       ? "redirected"
                                                              : "refused";

    printf("%" PRIu32 ": %s %s from %02x:%02x.%x, %d bytes at 0x%" PRIx64 " [", record->seq, outcome, kind,
           record->requester >> 8, record->requester >> 3 & 31, record->requester & 7, record->length, record->addr);
    for (int i = 0; i < record->data_len; i++)
        printf("%02x", data[i]);
    puts("]");
}

static void fail(const char *what, const char *why)
{
    fprintf(stderr, "consume: %s: %s\n", what, why);
    exit(2);
}

static uint32_t counter(const char *text)
{
    char *end;
    int base = strpbrk(text, "xX") ? 16 : 10; /* a leading 0 does not mean octal */
    unsigned long long value = strtoull(text, &end, base);
    if (end == text || *end != '\0' || value > UINT32_MAX || value % AA_RECORD_ALIGN != 0)
        fail(text, "a counter is a 32-bit multiple of 32");
    return (uint32_t)value;
}

static uint8_t *read_dump(const char *path, uint32_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END) != 0)
        fail(path, strerror(errno));
    long length = ftell(file);
    if (length < 1L << AA_MIN_LOG_SIZE || length > 1L << AA_MAX_LOG_SIZE || (length & (length - 1)) != 0)
        fail(path, "a ring's size is a power of two from 8 KiB to 1 GiB");
    *size = (uint32_t)length;

    uint8_t *bytes = malloc(*size);
    rewind(file);
    if (!bytes || fread(bytes, *size, 1, file) != 1)
        fail(path, "cannot be read");
    fclose(file);
    return bytes;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        fail("usage", "consume RING_FILE HEAD TAIL");
    struct ring ring = {.head = counter(argv[2])};
    uint32_t tail = counter(argv[3]);
    uint8_t *dump = read_dump(argv[1], &ring.size);
    ring.bytes = dump;

    if (tail - ring.head > ring.size)
        fail(argv[3], "TAIL is further from HEAD than the ring is long");
    if (consume(&ring, tail, print_record) != 0)
        fail(argv[1], "what comes next is not a record");
    free(dump);
    return 0;
}
