package spec

// The values of TlpType.
const (
	TypeMem       = 0x00
	TypeMemLocked = 0x01
	TypeIO        = 0x02
	TypeConfig0   = 0x04
	TypeConfig1   = 0x05
	TypeCpl       = 0x0A
	TypeCplLocked = 0x0B
	TypeFetchAdd  = 0x0C
	TypeSwap      = 0x0D
	TypeCAS       = 0x0E
	TypeMsg       = 0x10
	TypeDMWr      = 0x1B
)

var tlpTypes = Enum{"TYPE", 5, "Values of a TLP's Type.", []Code{
	{"MEM", TypeMem, "memory read or write"},
	{"MEM_LOCKED", TypeMemLocked, "locked read"},
	{"IO", TypeIO, "I/O read or write"},
	{"CONFIG0", TypeConfig0, "type 0 configuration"},
	{"CONFIG1", TypeConfig1, "type 1 configuration"},
	{"CPL", TypeCpl, "completion"},
	{"CPL_LOCKED", TypeCplLocked, "completion of a locked read"},
	{"FETCH_ADD", TypeFetchAdd, "fetch and add"},
	{"SWAP", TypeSwap, "swap"},
	{"CAS", TypeCAS, "compare and swap"},
	{"MSG", TypeMsg, "message; the low three bits are its routing"},
	{"DMWR", TypeDMWr, "deferrable write"},
}}

// The values of TlpAT.
const (
	ATUntranslated       = 0
	ATTranslationRequest = 1
	ATTranslated         = 2
	ATReserved           = 3
)

var addressTypes = Enum{"AT", 2, "Values of a request's AT.", []Code{
	{"UNTRANSLATED", ATUntranslated, "untranslated"},
	{"TRANSLATION_REQUEST", ATTranslationRequest, "asks for a translation"},
	{"TRANSLATED", ATTranslated, "already translated"},
	{"RESERVED", ATReserved, "reserved"},
}}

// Status is the status of a completion.
type Status uint8

// The completion statuses.
const (
	StatusSC  Status = 0
	StatusUR  Status = 1
	StatusCRS Status = 2
	StatusCA  Status = 4
)

var statuses = Enum{"STATUS", 3, "Completion statuses.", []Code{
	{"SC", uint64(StatusSC), "SC"},
	{"UR", uint64(StatusUR), "UR"},
	{"CRS", uint64(StatusCRS), "CRS"},
	{"CA", uint64(StatusCA), "CA"},
}}

// String describes the code, whether or not it is known.
func (s Status) String() string { return statuses.describe(uint64(s)) }

// The AXI responses.
const (
	RespOkay   = 0
	RespExOkay = 1
	RespSlvErr = 2
	RespDecErr = 3
)

var axiResponses = Enum{"RESP", 2, "AXI responses.", []Code{
	{"OKAY", RespOkay, "success; an exclusive access did not hold"},
	{"EXOKAY", RespExOkay, "an exclusive access held"},
	{"SLVERR", RespSlvErr, "the target failed"},
	{"DECERR", RespDecErr, "no target at this address"},
}}

// AXIBurstIncr is the AxBURST of every access (§ports).
const AXIBurstIncr = 1
