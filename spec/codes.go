package spec

// Fault is the reason why translation refused a request (§translation).
type Fault uint8

// The fault reasons.
const (
	FaultNone            Fault = 0x00
	FaultRootAbsent      Fault = 0x01
	FaultContextAbsent   Fault = 0x02
	FaultContextInvalid  Fault = 0x03
	FaultAddressWidth    Fault = 0x04
	FaultWriteDenied     Fault = 0x05
	FaultReadDenied      Fault = 0x06
	FaultTableAccess     Fault = 0x07
	FaultRootAccess      Fault = 0x08
	FaultContextAccess   Fault = 0x09
	FaultRootReserved    Fault = 0x0A
	FaultContextReserved Fault = 0x0B
	FaultPagingReserved  Fault = 0x0C
	FaultAddressType     Fault = 0x0D
	FaultInterruptRange  Fault = 0x0E
	FaultNotInterrupt    Fault = 0x29
	FaultTableMode       Fault = 0x30
	FaultLogDisabled     Fault = 0xE1
	FaultLogOwned        Fault = 0xE2
	FaultLogFull         Fault = 0xE3
)

var faults = Enum{"FAULT", 8, "Fault reasons.", []Code{
	{"NONE", uint64(FaultNone), "no fault"},
	{"ROOT_ABSENT", uint64(FaultRootAbsent), "root entry not present"},
	{"CONTEXT_ABSENT", uint64(FaultContextAbsent), "context entry not present"},
	{"CONTEXT_INVALID", uint64(FaultContextInvalid), "context unsupported or top table unreadable"},
	{"ADDRESS_WIDTH", uint64(FaultAddressWidth), "address too wide"},
	{"WRITE_DENIED", uint64(FaultWriteDenied), "write not permitted"},
	{"READ_DENIED", uint64(FaultReadDenied), "read not permitted"},
	{"TABLE_ACCESS", uint64(FaultTableAccess), "paging table unreadable"},
	{"ROOT_ACCESS", uint64(FaultRootAccess), "root entry unreadable"},
	{"CONTEXT_ACCESS", uint64(FaultContextAccess), "context entry unreadable"},
	{"ROOT_RESERVED", uint64(FaultRootReserved), "reserved bit in root entry"},
	{"CONTEXT_RESERVED", uint64(FaultContextReserved), "reserved bit in context entry"},
	{"PAGING_RESERVED", uint64(FaultPagingReserved), "reserved bit in paging entry"},
	{"ADDRESS_TYPE", uint64(FaultAddressType), "address type not allowed"},
	{"INTERRUPT_RANGE", uint64(FaultInterruptRange), "result in the interrupt range"},
	{"NOT_INTERRUPT", uint64(FaultNotInterrupt), "access to the interrupt range is no interrupt"},
	{"TABLE_MODE", uint64(FaultTableMode), "table mode unsupported"},
	{"LOG_DISABLED", uint64(FaultLogDisabled), "log missing or disabled"},
	{"LOG_OWNED", uint64(FaultLogOwned), "log owned by another domain"},
	{"LOG_FULL", uint64(FaultLogFull), "log full"},
}}

// String describes the code, whether or not it is known.
func (f Fault) String() string { return faults.describe(uint64(f)) }

// Kind is what a request does to memory (§records).
type Kind uint8

// The kinds of request.
const (
	KindPut      Kind = 1
	KindGet      Kind = 2
	KindFetchAdd Kind = 3
	KindSwap     Kind = 4
	KindCAS      Kind = 5
)

var kinds = Enum{"KIND", 8, "Kinds of request, as records give them.", []Code{
	{"PUT", uint64(KindPut), "put"},
	{"GET", uint64(KindGet), "get"},
	{"FETCH_ADD", uint64(KindFetchAdd), "FetchAdd"},
	{"SWAP", uint64(KindSwap), "Swap"},
	{"CAS", uint64(KindCAS), "CAS"},
}}

// String describes the code, whether or not it is known.
func (k Kind) String() string { return kinds.describe(uint64(k)) }

// FlushStatus is the first DW of a flush's reply (§flush).
type FlushStatus uint8

// The ways that a flush ends.
const (
	FlushDone     FlushStatus = 0
	FlushBusy     FlushStatus = 1
	FlushTimedOut FlushStatus = 2
	FlushDisabled FlushStatus = 3
	FlushFailed   FlushStatus = 4
)

var flushStatuses = Enum{"FLUSH", 3, "How a flush ends.", []Code{
	{"DONE", uint64(FlushDone), "done"},
	{"BUSY", uint64(FlushBusy), "busy"},
	{"TIMED_OUT", uint64(FlushTimedOut), "timed out"},
	{"DISABLED", uint64(FlushDisabled), "disabled"},
	{"FAILED", uint64(FlushFailed), "failed"},
}}

// String describes the code, whether or not it is known.
func (f FlushStatus) String() string { return flushStatuses.describe(uint64(f)) }

// The supported values of CtxTT.
const (
	TTWalk        = 0
	TTPassThrough = 2
)

var translationTypes = Enum{"TT", 2, "Supported values of a context's `TT`.", []Code{
	{"WALK", TTWalk, "walk the paging tables"},
	{"PASS_THROUGH", TTPassThrough, "use the address as it is"},
}}

// TTMLegacy is the one value of RtaddrTTM that the unit supports.
const TTMLegacy = 0

// The values of DescType.
const (
	DescIsContext = 1
	DescIsIotlb   = 2
	DescIsIec     = 4
	DescIsWait    = 5
)

var descriptorTypes = Enum{"DESC_IS", 4, "Types of invalidation descriptor.", []Code{
	{"CONTEXT", DescIsContext, "invalidate the context cache"},
	{"IOTLB", DescIsIotlb, "invalidate the IOTLB"},
	{"IEC", DescIsIec, "invalidate the interrupt entry cache"},
	{"WAIT", DescIsWait, "wait"},
}}

// The granularities of invalidation, in registers and descriptors.
const (
	GranGlobal    = 1
	GranDomain    = 2
	GranSelective = 3
)

var granularities = Enum{"GRAN", 2, "Granularities of invalidation.", []Code{
	{"GLOBAL", GranGlobal, "everything"},
	{"DOMAIN", GranDomain, "one domain"},
	{"SELECTIVE", GranSelective, "one device, or some pages of a domain"},
}}
