package spec

// Offsets of VT-d's registers.
const (
	RegVER     = 0x00
	RegCAP     = 0x08
	RegECAP    = 0x10
	RegGCMD    = 0x18
	RegGSTS    = 0x1C
	RegRTADDR  = 0x20
	RegCCMD    = 0x28
	RegFSTS    = 0x34
	RegFECTL   = 0x38
	RegFEDATA  = 0x3C
	RegFEADDR  = 0x40
	RegFEUADDR = 0x44
	RegIQH     = 0x80
	RegIQT     = 0x88
	RegIQA     = 0x90
	RegICS     = 0x9C
	RegIECTL   = 0xA0
	RegIEDATA  = 0xA4
	RegIEADDR  = 0xA8
	RegIEUADDR = 0xAC
	RegIVA     = 0xF0
	RegIOTLB   = 0xF8
)

// Fields of VT-d's registers.
const (
	VerMinor Field = 3<<8 + 0
	VerMajor Field = 7<<8 + 4

	CapND    Field = 2<<8 + 0
	CapSAGAW Field = 12<<8 + 8
	CapMGAW  Field = 21<<8 + 16
	CapZLR   Field = 22<<8 + 22
	CapFRO   Field = 33<<8 + 24
	CapSLLPS Field = 37<<8 + 34
	CapPSI   Field = 39<<8 + 39
	CapNFR   Field = 47<<8 + 40
	CapMAMV  Field = 53<<8 + 48
	CapDWD   Field = 54<<8 + 54
	CapDRD   Field = 55<<8 + 55

	EcapC   Field = 0<<8 + 0
	EcapQI  Field = 1<<8 + 1
	EcapPT  Field = 6<<8 + 6
	EcapIRO Field = 17<<8 + 8

	GcmdQIE  Field = 26<<8 + 26
	GcmdSRTP Field = 30<<8 + 30
	GcmdTE   Field = 31<<8 + 31

	GstsQIES Field = 26<<8 + 26
	GstsRTPS Field = 30<<8 + 30
	GstsTES  Field = 31<<8 + 31

	RtaddrTTM Field = 11<<8 + 10
	RtaddrRTA Field = 63<<8 + 12

	CcmdDID  Field = 15<<8 + 0
	CcmdSID  Field = 31<<8 + 16
	CcmdFM   Field = 33<<8 + 32
	CcmdCAIG Field = 60<<8 + 59
	CcmdCIRG Field = 62<<8 + 61
	CcmdICC  Field = 63<<8 + 63

	FstsPFO Field = 0<<8 + 0
	FstsPPF Field = 1<<8 + 1
	FstsIQE Field = 4<<8 + 4
	FstsFRI Field = 15<<8 + 8

	EventIP Field = 30<<8 + 30
	EventIM Field = 31<<8 + 31

	EventData Field = 15<<8 + 0
	EventAddr Field = 31<<8 + 2

	QueueSlot Field = 18<<8 + 4

	IqaQS   Field = 2<<8 + 0
	IqaDW   Field = 11<<8 + 11
	IqaBase Field = 63<<8 + 12

	IcsIWC Field = 0<<8 + 0

	IvaAM    Field = 5<<8 + 0
	IvaIH    Field = 6<<8 + 6
	IvaSpare Field = 11<<8 + 7
	IvaAddr  Field = 63<<8 + 12

	IotlbDID  Field = 47<<8 + 32
	IotlbDW   Field = 48<<8 + 48
	IotlbDR   Field = 49<<8 + 49
	IotlbIAIG Field = 58<<8 + 57
	IotlbIIRG Field = 61<<8 + 60
	IotlbIVT  Field = 63<<8 + 63
)

var vtdRegisters = []Register{
	{RegVER, Layout{"VER", 32, "Version of VT-d: 1.0.", []FieldDecl{
		{"MINOR", VerMinor, RO, "0."},
		{"MAJOR", VerMajor, RO, "1."},
	}}},
	{RegCAP, Layout{"CAP", 64, "Capabilities.", []FieldDecl{
		{"ND", CapND, RO, "6: domains have 16 bits."},
		{"SAGAW", CapSAGAW, RO, "Bit n is 1 if contexts may have `AW` n."},
		{"MGAW", CapMGAW, RO, "`iova_bits` - 1."},
		{"ZLR", CapZLR, RO, "1: zero-length gets work on write-only pages."},
		{"FRO", CapFRO, RO, "Offset of the fault records, divided by 16."},
		{"SLLPS", CapSLLPS, RO, "3: 2M and 1G pages."},
		{"PSI", CapPSI, RO, "1: page-selective invalidation."},
		{"NFR", CapNFR, RO, "`fault_records` - 1."},
		{"MAMV", CapMAMV, RO, "18: the largest address mask."},
		{"DWD", CapDWD, RO, "1: invalidation drains writes."},
		{"DRD", CapDRD, RO, "1: invalidation drains reads."},
	}}},
	{RegECAP, Layout{"ECAP", 64, "Extended capabilities.", []FieldDecl{
		{"C", EcapC, RO, "1: walks are coherent."},
		{"QI", EcapQI, RO, "1: queued invalidation."},
		{"PT", EcapPT, RO, "1: pass-through."},
		{"IRO", EcapIRO, RO, "Offset of `IVA`, divided by 16."},
	}}},
	{RegGCMD, Layout{"GCMD", 32, "Global command. Every write restates `TE` and `QIE`.", []FieldDecl{
		{"QIE", GcmdQIE, WO, "Run the invalidation queue."},
		{"SRTP", GcmdSRTP, WO, "Take the root table from `RTADDR`."},
		{"TE", GcmdTE, WO, "Translate."},
	}}},
	{RegGSTS, Layout{"GSTS", 32, "Global status.", []FieldDecl{
		{"QIES", GstsQIES, RO, "The queue is on."},
		{"RTPS", GstsRTPS, RO, "A root table has been taken."},
		{"TES", GstsTES, RO, "Translation is on."},
	}}},
	{RegRTADDR, Layout{"RTADDR", 64, "Root table, taken at `GCMD.SRTP`.", []FieldDecl{
		{"TTM", RtaddrTTM, RW, "Mode of the tables. The unit has only 0, legacy mode; any other blocks all translation."},
		{"RTA", RtaddrRTA, RW, "Page number, kept below `haw`."},
	}}},
	{RegCCMD, Layout{"CCMD", 64, "Context-cache invalidation.", []FieldDecl{
		{"DID", CcmdDID, RW, "Domain."},
		{"SID", CcmdSID, RW, "Requester."},
		{"FM", CcmdFM, RW, "How many of the function number's top bits are left out of the comparison."},
		{"CAIG", CcmdCAIG, RO, "Granularity done."},
		{"CIRG", CcmdCIRG, RW, "Granularity asked."},
		{"ICC", CcmdICC, RW, "Write 1 to start; reads 1 while busy."},
	}}},
	{RegFSTS, Layout{"FSTS", 32, "Fault status.", []FieldDecl{
		{"PFO", FstsPFO, W1C, "A fault found no free record; none is recorded until this is cleared."},
		{"PPF", FstsPPF, RO, "Some record's `F` is 1."},
		{"IQE", FstsIQE, W1C, "The queue has stopped on an error."},
		{"FRI", FstsFRI, RO, "The record that set `PPF`."},
	}}},
	{RegFECTL, Layout{"FECTL", 32, "Control of the fault event.", []FieldDecl{
		{"IP", EventIP, RO, "An event is held until `IM` is 0."},
		{"IM", EventIM, RW, "Mask. Resets to 1."},
	}}},
	{RegFEDATA, Layout{"FEDATA", 32, "Data of the fault event's message.", []FieldDecl{
		{"VALUE", EventData, RW, "The message's low 16 bits. The others are 0."},
	}}},
	{RegFEADDR, Layout{"FEADDR", 32, "Address of the fault event's message, low half.", []FieldDecl{
		{"ADDR", EventAddr, RW, "Address bits 31:2."},
	}}},
	plain("FEUADDR", RegFEUADDR, 32, RW, "Address of the fault event's message, high half."),
	{RegIQH, Layout{"IQH", 64, "Head of the invalidation queue.", []FieldDecl{
		{"SLOT", QueueSlot, RO, "The next descriptor to run."},
	}}},
	{RegIQT, Layout{"IQT", 64, "Tail of the invalidation queue.", []FieldDecl{
		{"SLOT", QueueSlot, RW, "The next descriptor that software will fill."},
	}}},
	{RegIQA, Layout{"IQA", 64, "Place of the invalidation queue.", []FieldDecl{
		{"QS", IqaQS, RW, "The queue has 256 << `QS` slots."},
		{"DW", IqaDW, RW, "Descriptors have 256 bits. The unit lacks those, so each one sets `IQE`."},
		{"BASE", IqaBase, RW, "Page number, kept below `haw`."},
	}}},
	{RegICS, Layout{"ICS", 32, "Invalidation completion status.", []FieldDecl{
		{"IWC", IcsIWC, W1C, "A wait descriptor with `IF` has completed."},
	}}},
	{RegIECTL, Layout{"IECTL", 32, "Control of the invalidation event.", []FieldDecl{
		{"IP", EventIP, RO, "An event is held until `IM` is 0."},
		{"IM", EventIM, RW, "Mask. Resets to 1."},
	}}},
	{RegIEDATA, Layout{"IEDATA", 32, "Data of the invalidation event's message.", []FieldDecl{
		{"VALUE", EventData, RW, "The message's low 16 bits. The others are 0."},
	}}},
	{RegIEADDR, Layout{"IEADDR", 32, "Address of the invalidation event's message, low half.", []FieldDecl{
		{"ADDR", EventAddr, RW, "Address bits 31:2."},
	}}},
	plain("IEUADDR", RegIEUADDR, 32, RW, "Address of the invalidation event's message, high half."),
	{RegIVA, Layout{"IVA", 64, "Pages of an IOTLB invalidation. Keeps all its bits.", []FieldDecl{
		{"AM", IvaAM, RW, "Covers 2^`AM` aligned pages."},
		{"IH", IvaIH, RW, "Hint that only leaves changed."},
		{"SPARE", IvaSpare, RW, "No effect."},
		{"ADDR", IvaAddr, RW, "Page number."},
	}}},
	{RegIOTLB, Layout{"IOTLB", 64, "IOTLB invalidation.", []FieldDecl{
		{"DID", IotlbDID, RW, "Domain."},
		{"DW", IotlbDW, RW, "Drain writes. The unit always does."},
		{"DR", IotlbDR, RW, "Drain reads. The unit always does."},
		{"IAIG", IotlbIAIG, RO, "Granularity done; 0 if refused."},
		{"IIRG", IotlbIIRG, RW, "Granularity asked."},
		{"IVT", IotlbIVT, RW, "Write 1 to start; reads 1 while busy."},
	}}},
}

// Offsets of a fault record's two registers.
const (
	FrcdLo = 0x00
	FrcdHi = 0x08
)

// Fields of a fault record's two registers.
const (
	FrcdPage Field = 63<<8 + 12

	FrcdSID    Field = 15<<8 + 0
	FrcdT2     Field = 28<<8 + 28
	FrcdReason Field = 39<<8 + 32
	FrcdT      Field = 62<<8 + 62
	FrcdF      Field = 63<<8 + 63
)

var faultRegisters = []Register{
	{FrcdLo, Layout{"FRCD_LO", 64, "Fault record, low half.", []FieldDecl{
		{"PAGE", FrcdPage, RO, "Page number of the request's address, kept below `iova_bits`."},
	}}},
	{FrcdHi, Layout{"FRCD_HI", 64, "Fault record, high half.", []FieldDecl{
		{"SID", FrcdSID, RO, "Requester."},
		{"T2", FrcdT2, RO, "1 for an atomic."},
		{"REASON", FrcdReason, RO, "Fault reason."},
		{"T", FrcdT, RO, "0 for a put, 1 for a get or atomic."},
		{"F", FrcdF, W1C, "The record is pending."},
	}}},
}
