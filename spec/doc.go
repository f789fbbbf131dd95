// Package spec describes the Active Access IOMMU as data: every field,
// register, code, port and parameter, declared once with its documentation.
//
// The declarations generate the Verilog includes, the C header and the manual's
// tables. Layouts fill as the package's variables are initialised, so no
// variable here may be computed from a layout's list of fields.
// The package holds no behaviour of the unit: the model and the RTL each
// implement that on their own. Citations name pages of docs/architecture.
package spec
