// Compiled as C99 and as C++. The values are written out from the architecture.
#include "aa_iommu.h"
#include "aa_iommu.h"

#include <stddef.h>

#define JOIN(a, b) a##b
#define NAME(line) JOIN(holds_on_line_, line)
#define HOLDS(condition) typedef char NAME(__LINE__)[(condition) ? 1 : -1]
#define AT(member) offsetof(struct aa_record, member)

HOLDS(sizeof(struct aa_record) == AA_RECORD_HEADER_BYTES && AA_RECORD_HEADER_BYTES == 32);
HOLDS(AT(addr) == 0 && AT(seq) == 8 && AT(size) == 12 && AT(length) == 14 && AT(data_len) == 16);
HOLDS(AT(requester) == 18 && AT(tag) == 20 && AT(domain) == 22);
HOLDS(AT(kind) == 24 && AT(flags) == 25 && AT(be) == 26 && AT(zero) == 27);
HOLDS(AA_RECORD_ALLOWED == 1 && AA_RECORD_FAILED == 2 && AA_GET(AA_RECORD_LAST_BE, 0x7E) == 7);

HOLDS(AA_REG_GCMD == 0x18 && AA_REG_LINK_CTL == 0x100C && AA_REG_FRCD_HI(1) == 0x238);
HOLDS(AA_REG_LOG_THRESHOLD(1 + 1) == 0x100A4 && AA_REG_TAIL(1023) == 0x4FF004);
HOLDS(AA_GCMD_TE == 0x80000000 && (AA_LOG_CTL_EN | AA_PUT(AA_LOG_CTL_SIZE, 13)) == 0xD01);

HOLDS((AA_PTE_WL | AA_PTE_WLD | AA_PUT(AA_PTE_IUID, 1023)) == 0x3FF000000000000C);
HOLDS((UINT64_MAX & ~AA_PTE_W) >> 32 == 0xFFFFFFFF);
HOLDS(AA_CTX_AAE == 8 && AA_CTX_AAE_WORD == 1 && AA_GET(AA_CTX_DID, 0x123402) == 0x1234);
HOLDS(AA_FAULT_NOT_INTERRUPT == 0x29 && AA_FAULT_TABLE_MODE == 0x30 && AA_FAULT_LOG_FULL == 0xE3);
HOLDS(AA_LINK_CTL_IDO == 0x10 && AA_FRCD_HI_T2 == 0x10000000 && AA_IQA_DW == 0x800 && AA_PUT(AA_RTADDR_TTM, 3) == 0xC00);
HOLDS(AA_DESC_IS_IEC == 4 && AA_IEC_DESC_G == 0x10 && AA_PUT(AA_IEC_DESC_IM, AA_MAX_INDEX_MASK) == 0x78000000);
HOLDS(AA_FAULT_LOG_OWNED == 0xE2 && AA_FLUSH_FAILED == 4 && AA_KIND_CAS == 5 && AA_INTERRUPT_BASE == 0xFEE00000);
