/* ChampSim: 64 bytes an instruction, with its address, two stores and four loads. */
#include "trace/format.h"

enum { RECORD_BYTES = 64, STORES_AT = 16, LOADS_AT = 32 };

static cs_ref *decode_slots(const char *at, const char *end, cachesim_kind kind, cs_ref *out) {
    for (; at < end; at += sizeof(uint64_t)) {
        uint64_t address = cs_load_le64(at);
        if (address != 0) {
            *out++ = (cs_ref){.address = address, .kind = (uint16_t)kind};
        }
    }
    return out;
}

static cs_ref *decode(const char *record, cs_ref *out) {
    out = decode_slots(record, record + sizeof(uint64_t), CACHESIM_FETCH, out);
    out = decode_slots(record + LOADS_AT, record + RECORD_BYTES, CACHESIM_READ, out);
    return decode_slots(record + STORES_AT, record + LOADS_AT, CACHESIM_WRITE, out);
}

const cs_format cs_champsim_format = {
    .name = "champsim",
    .kinds = CS_DATA_KINDS | CS_KIND_BIT(FETCH),
    .record_bytes = RECORD_BYTES,
    .decode = decode,
};
