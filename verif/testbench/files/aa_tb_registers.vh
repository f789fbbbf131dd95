// Part of aa_tb: the host's AXI4-Lite master, which makes one access at a time.

integer accesses_asked = 0, accesses_begun = 0, accesses_done = 0;
reg access_writes;
reg [63:0] access_offset, access_data, reply_data;
reg [7:0] access_strobe;
reg [1:0] reply_resp;

always @(posedge clk) if (!rst) begin
  {s_axil_bready, s_axil_rready} <= {2{go[GO_REG]}};
  if (s_axil_awready) s_axil_awvalid <= 0;
  if (s_axil_wready) s_axil_wvalid <= 0;
  if (s_axil_arready) s_axil_arvalid <= 0;
  if (accesses_begun != accesses_asked) begin
    accesses_begun <= accesses_asked;
    {s_axil_awvalid, s_axil_wvalid, s_axil_arvalid} <= {access_writes, access_writes, !access_writes};
    s_axil_awaddr <= access_offset;
    s_axil_araddr <= access_offset;
    {s_axil_wdata, s_axil_wstrb} <= {access_data, access_strobe};
  end
  if (access_writes ? s_axil_bvalid && s_axil_bready : s_axil_rvalid && s_axil_rready) begin
    accesses_done <= accesses_done + 1;
    {reply_data, reply_resp} <= {s_axil_rdata, access_writes ? s_axil_bresp : s_axil_rresp};
  end
end

task access_register(input writes, input [63:0] offset, input [63:0] size, input [63:0] value);
  begin
    if (size != 4 && size != 8 || offset % size != 0 || offset >> REG_ADDR_BITS != 0 || value >> 8 * size != 0)
      refuse("a register has 4 or 8 bytes, at an aligned offset within the unit");
    {access_writes, access_offset} = {writes, offset};
    access_data = value << 8 * offset[2:0];
    access_strobe = (size == 8 ? 8'hFF : 8'h0F) << offset[2:0];
    accesses_asked = accesses_asked + 1;
    while (accesses_done != accesses_asked) @(negedge clk);
    if (reply_resp !== RESP_OKAY) begin
      blame;
      $display("the access to register 0x%0h was answered %b, not OKAY", offset, reply_resp);
      stop;
    end
  end
endtask

task write_register(input [63:0] offset, input [63:0] size, input [63:0] value);
  begin
    if (offset == REG_WAIT_LIMIT) wait_limit = value[31:0];
    if (offset >= REG_LOGS) logs_used = 1;
    access_register(1, offset, size, value);
  end
endtask

task expect_register(input [63:0] offset, input [63:0] size, input [63:0] value, input [63:0] mask);
  reg [63:0] found;
  begin
    access_register(0, offset, size, value);
    found = size == 8 ? reply_data : reply_data[8*offset[2:0]+:32];
    if (((found ^ value) & mask) !== 0) begin
      blame;
      $display("expect.reg: register 0x%0h differs\n  expected: 0x%0h\n  found:    0x%0h", offset, value, found);
      stop;
    end
  end
endtask
