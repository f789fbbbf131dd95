package spec

// Offsets of the extension's unit-wide registers.
const (
	RegAACap       = 0x1000
	RegAACtl       = 0x1004
	RegWaitLimit   = 0x1008
	RegLinkCtl     = 0x100C
	RegMalformed   = 0x1020
	RegUnsupported = 0x1024
	RegPoisoned    = 0x1028
	RegIgnored     = 0x102C
	RegMemErrors   = 0x1030
)

// Fields of the extension's unit-wide registers.
const (
	AACapLogs       Field = 15<<8 + 0
	AACapFlushSlots Field = 23<<8 + 16
	AACapVersion    Field = 31<<8 + 24

	AACtlEN Field = 0<<8 + 0

	LinkCtlMPS Field = 2<<8 + 0
	LinkCtlRCB Field = 3<<8 + 3
	LinkCtlIDO Field = 4<<8 + 4
	LinkCtlID  Field = 31<<8 + 16
)

var activeRegisters = []Register{
	{RegAACap, Layout{"AA_CAP", 32, "What the extension was built with.", []FieldDecl{
		{"LOGS", AACapLogs, RO, "The parameter `logs`."},
		{"FLUSH_SLOTS", AACapFlushSlots, RO, "The parameter `flush_slots`."},
		{"VERSION", AACapVersion, RO, "1."},
	}}},
	{RegAACtl, Layout{"AA_CTL", 32, "Control of the extension.", []FieldDecl{
		{"EN", AACtlEN, RW, "Contexts with `AAE` are active. Stays 0 when `logs` is 0."},
	}}},
	plain("WAIT_LIMIT", RegWaitLimit, 32, RW, "Cycles that a request may wait or a flush stay parked; 0 is no limit. Resets to `wait_limit`."),
	{RegLinkCtl, Layout{"LINK_CTL", 32, "Settings of the PCIe link.", []FieldDecl{
		{"MPS", LinkCtlMPS, RW, "Payloads are at most 128 << `MPS` bytes. Resets to `max_payload`, and is capped at it."},
		{"RCB", LinkCtlRCB, RW, "Completions are cut at multiples of 64 << `RCB` bytes."},
		{"IDO", LinkCtlIDO, RW, "Completions copy their request's `IDO`. Follows the root port's IDO Completion Enable."},
		{"ID", LinkCtlID, RW, "Completer ID."},
	}}},
	plain("MALFORMED", RegMalformed, 32, RO, "Malformed TLPs dropped."),
	plain("UNSUPPORTED", RegUnsupported, 32, RO, "Unsupported requests refused."),
	plain("POISONED", RegPoisoned, 32, RO, "Poisoned requests refused."),
	plain("IGNORED", RegIgnored, 32, RO, "Messages and completions dropped."),
	plain("MEM_ERRORS", RegMemErrors, 32, RO, "Puts, gets and atomics that memory failed."),
}

// Offsets of the performance counters.
const (
	RegPerfContextHits   = 0x1100
	RegPerfContextMisses = 0x1104
	RegPerfIotlbHits     = 0x1108
	RegPerfIotlbMisses   = 0x110C
	RegPerfWalkReads     = 0x1110
	RegPerfWaitCycles    = 0x1114
	RegPerfRecords       = 0x1118
)

var perfRegisters = []Register{
	plain("PERF_CONTEXT_HITS", RegPerfContextHits, 32, RO, "Lookups that found their context cached."),
	plain("PERF_CONTEXT_MISSES", RegPerfContextMisses, 32, RO, "Lookups that did not."),
	plain("PERF_IOTLB_HITS", RegPerfIotlbHits, 32, RO, "Lookups that needed a leaf and found it cached."),
	plain("PERF_IOTLB_MISSES", RegPerfIotlbMisses, 32, RO, "Lookups that needed a leaf and walked for it."),
	plain("PERF_WALK_READS", RegPerfWalkReads, 32, RO, "Root, context and paging entries read from memory."),
	plain("PERF_WAIT_CYCLES", RegPerfWaitCycles, 32, RO, "Cycles in which a request waited on a full log."),
	plain("PERF_RECORDS", RegPerfRecords, 32, RO, "Records that claimed space in a ring."),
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

// Fields of a log's set-up registers.
const (
	LogCtlEN     Field = 0<<8 + 0
	LogCtlDrop   Field = 1<<8 + 1
	LogCtlNotify Field = 2<<8 + 2
	LogCtlOwned  Field = 3<<8 + 3
	LogCtlSize   Field = 12<<8 + 8
	LogCtlOwner  Field = 31<<8 + 16

	LogStatusLost        Field = 0<<8 + 0
	LogStatusBadHead     Field = 1<<8 + 1
	LogStatusBadSetup    Field = 2<<8 + 2
	LogStatusWriteFailed Field = 3<<8 + 3

	LogBasePage Field = 63<<8 + 12

	LogNotifyDW Field = 63<<8 + 2
)

var logRegisters = []Register{
	{LogCtl, Layout{"LOG_CTL", 32, "Control. While `EN` is 1, writes to the other fields are ignored.", []FieldDecl{
		{"EN", LogCtlEN, RW, "Enabled. Once cleared, reads 1 until the unit has finished writing for this log."},
		{"DROP", LogCtlDrop, RW, "A request whose record does not fit goes ahead without it, where it would wait or be refused."},
		{"NOTIFY", LogCtlNotify, RW, "Write `TAIL` to `LOG_NOTIFY_ADDR` as it advances."},
		{"OWNED", LogCtlOwned, RW, "Only the domain `OWNER` may use the log."},
		{"SIZE", LogCtlSize, RW, "The ring has 2^`SIZE` bytes: 13 to 30."},
		{"OWNER", LogCtlOwner, RW, "The owning domain."},
	}}},
	{LogStatus, Layout{"LOG_STATUS", 32, "What has gone wrong.", []FieldDecl{
		{"LOST", LogStatusLost, W1C, "A record did not fit. Requests do not wait while this is 1."},
		{"BAD_HEAD", LogStatusBadHead, W1C, "A write to `HEAD` was ignored."},
		{"BAD_SETUP", LogStatusBadSetup, W1C, "Enabling was refused."},
		{"WRITE_FAILED", LogStatusWriteFailed, RO, "Memory failed a record's write, or its put's, and `TAIL` has stopped before it."},
	}}},
	{LogBase, Layout{"LOG_BASE", 64, "Host address of the ring. Locked while enabled.", []FieldDecl{
		{"PAGE", LogBasePage, RW, "Page number, kept below `haw`."},
	}}},
	{LogNotifyAddr, Layout{"LOG_NOTIFY_ADDR", 64, "Host address of the notify word. Locked while enabled.", []FieldDecl{
		{"DW", LogNotifyDW, RW, "DW number, kept below `haw`."},
	}}},
	plain("LOG_IRQ_ADDR", LogIrqAddr, 64, RW, "Address of the log's interrupt message."),
	plain("LOG_IRQ_DATA", LogIrqData, 32, RW, "Data of the log's interrupt message."),
	plain("LOG_THRESHOLD", LogThreshold, 32, RW, "Unconsumed bytes at which an armed log interrupts; taken as 1 to half the ring."),
}

// Offsets of a log's doorbell registers.
const (
	DoorbellHead    = 0x00
	DoorbellTail    = 0x04
	DoorbellArm     = 0x08
	DoorbellDropped = 0x0C
)

// Fields of a log's doorbell registers.
const (
	ArmArmed Field = 0<<8 + 0
)

var doorbellRegisters = []Register{
	plain("HEAD", DoorbellHead, 32, RW, "Bytes consumed, modulo 2^32."),
	plain("TAIL", DoorbellTail, 32, RO, "Bytes published, modulo 2^32."),
	{DoorbellArm, Layout{"ARM", 32, "Asks for one interrupt.", []FieldDecl{
		{"ARMED", ArmArmed, W1S, "The log is armed. Only an enabled log can be."},
	}}},
	plain("DROPPED", DoorbellDropped, 32, RO, "Records dropped since the log was enabled."),
}
