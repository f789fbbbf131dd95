// Part of aa_tb: reads the words of a vector. Each task that reads one also
// passes the blanks and the comment after it.

reg [8*32-1:0] word;                 // from read_word
reg [7:0] data[0:LINE_BYTES-1];      // from read_bytes
integer data_size;

function in_word(input integer c);
  in_word = !at_end(c) && c != " " && c != "#" && c != "=";
endfunction

// 16 if c is not a hex digit.
function [4:0] digit(input integer c);
  digit = c >= "0" && c <= "9" ? c - "0" : c >= "a" && c <= "f" ? c - "a" + 10 : 16;
endfunction

task skip_line;
  while (!at_end(ch)) next_char;
endtask

task skip_blanks;
  begin
    while (ch == " ") next_char;
    if (ch == "#") skip_line;
  end
endtask

// Moves to the first word of the next step, or to the end of the file.
task find_step;
  while (ch == "\n") begin
    next_char;
    if (ch != EOF) line = line + 1;
    skip_blanks;
  end
endtask

task read_word;
  begin
    word = 0;
    while (in_word(ch)) begin
      word = {word, ch[7:0]};
      next_char;
    end
    skip_blanks;
  end
endtask

task read_number(output [63:0] number);
  reg [71:0] sum;
  integer base, digits;
  begin
    sum = 0;
    base = 10;
    digits = 0;
    while (in_word(ch)) begin
      if (ch == "x" && base == 10 && digits == 1 && sum == 0) begin
        base = 16;
        digits = 0;
      end else if (ch != "_") begin
        sum = sum * base + digit(ch);
        digits = digits + 1;
        if (digit(ch) >= base || sum[71:64] != 0) refuse("expected a 64-bit number, in decimal or in hex after 0x");
      end
      next_char;
    end
    if (digits == 0) refuse("a number is missing");
    number = sum[63:0];
    skip_blanks;
  end
endtask

task read_bytes;
  reg [7:0] value;
  reg prefixed;
  integer digits, length;  // of this group
  begin
    data_size = 0;
    while (!at_end(ch)) begin
      digits = 0;
      prefixed = 0;
      for (length = 0; in_word(ch) || ch == "="; length = length + 1) begin
        if (ch == "x" && length == 1 && digits == 1 && value[3:0] == 0) begin
          digits = 0;
          prefixed = 1;
        end else if (ch != "_") begin
          if (digit(ch) == 16) refuse("expected bytes in hex");
          value = value << 4 | digit(ch);
          digits = digits + 1;
          if (digits % 2 == 0) begin
            if (data_size == LINE_BYTES) refuse("the line has over 64 KiB of bytes; aakit vectors splits such lines");
            data[data_size] = value;
            data_size = data_size + 1;
          end
        end
        next_char;
      end
      if (length == 2 && digits == 0 && prefixed) refuse("expected bytes in hex");
      if (digits % 2 != 0) refuse("a group has an odd number of hex digits");
      skip_blanks;
    end
    if (data_size == 0) refuse("the bytes are missing");
  end
endtask

task write_data;
  integer i;
  for (i = 0; i < data_size; i = i + 1) $write("%h", data[i]);
endtask
