package spec

// Offsets of the extension's unit-wide registers.
const (
	RegAACap       = 0x1000
	RegAACtl       = 0x1004
	RegWaitLimit   = 0x1008
	RegLinkCtl     = 0x100C
	RegAACap2      = 0x1010
	RegDeviceLimit = 0x1014
	RegMalformed   = 0x1020
	RegUnsupported = 0x1024
	RegPoisoned    = 0x1028
	RegIgnored     = 0x102C
	RegMemErrors   = 0x1030
)

// The extension's unit-wide registers.
var (
	regAaCap        = activeBlock.register("AA_CAP", RegAACap, 32, "What the extension was built with.")
	AACapLogs       = regAaCap.field("LOGS", 15, 0, RO, "The parameter `logs`.")
	AACapFlushSlots = regAaCap.field("FLUSH_SLOTS", 23, 16, RO, "The parameter `flush_slots`.")
	AACapVersion    = regAaCap.field("VERSION", 31, 24, RO, "1.")

	regAaCtl     = activeBlock.register("AA_CTL", RegAACtl, 32, "Control of the extension.")
	AACtlEN      = regAaCtl.field("EN", 0, 0, RW, "Contexts with `AAE` are active. Stays 0 when `logs` is 0.")
	AACtlStopped = regAaCtl.only(withParity).field("STOPPED", 31, 31, RO, "A damaged word of RAM has stopped the unit (§ports).")

	_ = activeBlock.plain("WAIT_LIMIT", RegWaitLimit, 32, RW, "Cycles that a request may wait, or a flush or get stay parked; 0 is no limit. Resets to `wait_limit`.")

	regLinkCtl = activeBlock.register("LINK_CTL", RegLinkCtl, 32, "Settings of the PCIe link.")
	LinkCtlMPS = regLinkCtl.field("MPS", 2, 0, RW, "Payloads are at most 128 << `MPS` bytes. Resets to `max_payload`, and is capped at it.")
	LinkCtlRCB = regLinkCtl.field("RCB", 3, 3, RW, "Completions are cut at multiples of 64 << `RCB` bytes.")
	LinkCtlIDO = regLinkCtl.field("IDO", 4, 4, RW, "Completions copy their request's `IDO`. Follows the root port's IDO Completion Enable.")
	LinkCtlID  = regLinkCtl.field("ID", 31, 16, RW, "Completer ID.")

	regAaCap2         = activeBlock.register("AA_CAP2", RegAACap2, 32, "More of what the extension was built with.").only(withAnswers)
	AACap2AnswerSlots = regAaCap2.field("ANSWER_SLOTS", 7, 0, RO, "The parameter `answer_slots`.")

	_ = activeBlock.register("DEVICE_LIMIT", RegDeviceLimit, 32, "How long a device may take to answer an invalidation, in units of 1,024 cycles; 0 is no limit.").only(withATS).number(RW)

	_ = activeBlock.plain("MALFORMED", RegMalformed, 32, RO, "Malformed TLPs dropped.")
	_ = activeBlock.plain("UNSUPPORTED", RegUnsupported, 32, RO, "Unsupported requests refused.")
	_ = activeBlock.plain("POISONED", RegPoisoned, 32, RO, "Poisoned requests refused.")
	_ = activeBlock.plain("IGNORED", RegIgnored, 32, RO, "Messages and completions dropped.")
	_ = activeBlock.plain("MEM_ERRORS", RegMemErrors, 32, RO, "Puts, gets and atomics that memory failed.")
)

// Offsets of the performance counters.
const (
	RegPerfContextHits   = 0x1100
	RegPerfContextMisses = 0x1104
	RegPerfIotlbHits     = 0x1108
	RegPerfIotlbMisses   = 0x110C
	RegPerfWalkReads     = 0x1110
	RegPerfWaitCycles    = 0x1114
	RegPerfRecords       = 0x1118
	RegPerfIotlbJoins    = 0x111C
)

// The performance counters.
var (
	_ = perfBlock.plain("PERF_CONTEXT_HITS", RegPerfContextHits, 32, RO, "Lookups that found their context cached.")
	_ = perfBlock.plain("PERF_CONTEXT_MISSES", RegPerfContextMisses, 32, RO, "Lookups that did not.")
	_ = perfBlock.plain("PERF_IOTLB_HITS", RegPerfIotlbHits, 32, RO, "Lookups that needed a leaf and found it cached.")
	_ = perfBlock.plain("PERF_IOTLB_MISSES", RegPerfIotlbMisses, 32, RO, "Lookups that needed a leaf and began a walk for it.")
	_ = perfBlock.plain("PERF_WALK_READS", RegPerfWalkReads, 32, RO, "Root, context, PASID directory, PASID and paging entries read from memory, of both stages.")
	_ = perfBlock.plain("PERF_WAIT_CYCLES", RegPerfWaitCycles, 32, RO, "Cycles in which a request waited on a full log.")
	_ = perfBlock.plain("PERF_RECORDS", RegPerfRecords, 32, RO, "Records that claimed space in a ring.")
	_ = perfBlock.plain("PERF_IOTLB_JOINS", RegPerfIotlbJoins, 32, RO, "Lookups that needed a leaf and shared a walk that another had begun. They count as neither hits nor misses.")
)

// RegAllocate is the offset of the register that chooses which accesses allocate in a cache (§ports).
const RegAllocate = 0x1800

// Its fields.
var (
	regAllocate     = tuningBlock.register("ALLOCATE", RegAllocate, 32, "Which accesses allocate in a cache: 0 never, 1 always, and 2 or 3 if the request has `TH`.")
	AllocatePuts    = regAllocate.field("PUTS", 1, 0, RW, "Puts.")
	AllocateGets    = regAllocate.field("GETS", 3, 2, RW, "Gets.")
	AllocateRecords = regAllocate.field("RECORDS", 5, 4, RW, "Records and their notify words.")
)

// The values of those fields.
const (
	AllocNever  = 0
	AllocAlways = 1
	AllocHinted = 2
)

var allocations = Enum{"ALLOC", 2, "When an access allocates in a cache.", []Code{
	{"NEVER", AllocNever, "never"},
	{"ALWAYS", AllocAlways, "always"},
	{"HINTED", AllocHinted, "if the request has TH"},
}}

// AllocateReset is what the register ALLOCATE resets to.
func AllocateReset() uint64 {
	return AllocatePuts.Put(AllocHinted) | AllocateGets.Put(AllocHinted) | AllocateRecords.Put(AllocAlways)
}

// Offsets of a log's set-up registers.
const (
	LogCtl        = 0x00
	LogStatus     = 0x04
	LogBase       = 0x08
	LogNotifyAddr = 0x10
	LogIrqAddr    = 0x18
	LogIrqData    = 0x20
	LogThreshold  = 0x24
)

// A log's set-up registers.
var (
	regLogCtl    = logBlock.register("LOG_CTL", LogCtl, 32, "Control. While `EN` is 1, writes to the other fields are ignored.")
	LogCtlEN     = regLogCtl.field("EN", 0, 0, RW, "Enabled. Once cleared, reads 1 until the unit has finished writing for this log.")
	LogCtlDrop   = regLogCtl.field("DROP", 1, 1, RW, "A request whose record does not fit goes ahead without it, where it would wait or be refused.")
	LogCtlNotify = regLogCtl.field("NOTIFY", 2, 2, RW, "Write `TAIL` to `LOG_NOTIFY_ADDR` as it advances.")
	LogCtlOwned  = regLogCtl.field("OWNED", 3, 3, RW, "Only the domain `OWNER` may use the log.")
	LogCtlAnswer = regLogCtl.only(withAnswers).field("ANSWER", 4, 4, RW, "The handler answers gets of pages that have `RLD` and lack `R`.")
	LogCtlSize   = regLogCtl.field("SIZE", 12, 8, RW, "The ring has 2^`SIZE` bytes: 13 to 30.")
	LogCtlOwner  = regLogCtl.field("OWNER", 31, 16, RW, "The owning domain.")

	regLogStatus         = logBlock.register("LOG_STATUS", LogStatus, 32, "What has gone wrong.")
	LogStatusLost        = regLogStatus.field("LOST", 0, 0, W1C, "A record did not fit, or an asked get timed out. Requests do not wait while this is 1.")
	LogStatusBadHead     = regLogStatus.field("BAD_HEAD", 1, 1, W1C, "A write to `HEAD` was ignored.")
	LogStatusBadSetup    = regLogStatus.field("BAD_SETUP", 2, 2, W1C, "Enabling was refused, or remapping blocked the log's interrupt.")
	LogStatusWriteFailed = regLogStatus.field("WRITE_FAILED", 3, 3, RO, "Memory failed a record's write, or its put's, and `TAIL` has stopped before it.")

	regLogBase  = logBlock.register("LOG_BASE", LogBase, 64, "Host address of the ring. Locked while enabled.")
	LogBasePage = regLogBase.field("PAGE", 63, 12, RW, "Page number, kept below `haw`.")

	regLogNotifyAddr = logBlock.register("LOG_NOTIFY_ADDR", LogNotifyAddr, 64, "Host address of the notify word. Locked while enabled.")
	LogNotifyDW      = regLogNotifyAddr.field("DW", 63, 2, RW, "DW number, kept below `haw`.")

	_ = logBlock.plain("LOG_IRQ_ADDR", LogIrqAddr, 64, RW, "Address of the log's interrupt message.")
	_ = logBlock.plain("LOG_IRQ_DATA", LogIrqData, 32, RW, "Data of the log's interrupt message.")
	_ = logBlock.plain("LOG_THRESHOLD", LogThreshold, 32, RW, "Unconsumed bytes at which an armed log interrupts; taken as 1 to half the ring.")
)

// Offsets of a log's doorbell registers.
const (
	DoorbellHead    = 0x00
	DoorbellTail    = 0x04
	DoorbellArm     = 0x08
	DoorbellDropped = 0x0C
)

// A log's doorbell registers.
var (
	_ = doorbellBlock.plain("HEAD", DoorbellHead, 32, RW, "Bytes consumed, modulo 2^32.")
	_ = doorbellBlock.plain("TAIL", DoorbellTail, 32, RO, "Bytes published, modulo 2^32.")

	regARM   = doorbellBlock.register("ARM", DoorbellArm, 32, "Asks for one interrupt.")
	ArmArmed = regARM.field("ARMED", 0, 0, W1S, "The log is armed. Only an enabled log can be.")

	_ = doorbellBlock.plain("DROPPED", DoorbellDropped, 32, RO, "Records dropped since the log was enabled.")
)
