// Part of aa_tb: reads the characters of a vector, which is UTF-8, or UTF-16
// after a byte-order mark.
localparam EOF = -1, CR = 13, BYTE_ORDER_MARK = 'hFEFF;

integer file;
integer ch;  // the next character, in lower case; every blank is a space, and all else outside ASCII is "?"
reg utf16_little = 0, utf16_big = 0;
reg line_begun = 0, after_cr = 0;

// A byte that cannot go on with a UTF-8 character is left to be read by itself.
task read_code_point(output integer code);
  integer more, next;
  begin
    code = $fgetc(file);
    if (code != EOF && (utf16_little || utf16_big)) begin
      next = $fgetc(file);
      code = next == EOF ? "?" : utf16_big ? code << 8 | next : next << 8 | code;
    end else if (code >= 'hC2 && code < 'hF0) begin
      more = code < 'hE0 ? 1 : 2;
      code = code & 'h3F >> more;
      while (more > 0) begin
        next = $fgetc(file);
        if (next >> 6 == 2) code = code << 6 | next & 'h3F;
        else code = 0;
        if (next >> 6 != 2 && next != EOF) next = $ungetc(next, file);
        more = code == 0 ? 0 : more - 1;
      end
      if (code < 'h80) code = "?";
    end else if (code != EOF && code >= 'h80) code = "?";
  end
endtask

// Unicode's white space, but for the end of a line.
function is_blank(input integer c);
  is_blank = c == " " || c == "\t" || c >= 11 && c <= CR || c == 'h85 || c == 'hA0 || c == 'h1680 ||
      c >= 'h2000 && c <= 'h200A || c == 'h2028 || c == 'h2029 || c == 'h202F || c == 'h205F || c == 'h3000;
endfunction

function at_end(input integer c);
  at_end = c == "\n" || c == EOF;
endfunction

task take_char(input integer code);
  begin
    ch = code;
    if (at_end(code)) {line_begun, after_cr} = 0;
    else if (is_blank(code)) begin
      if (code == CR && line_begun) after_cr = 1;
      ch = " ";
    end else begin
      // A comment would hide the steps after such a CR.
      if (after_cr) refuse("lines end in CR alone; save the file with LF or CRLF");
      {line_begun, after_cr} = 2'b10;
      if (code >= "A" && code <= "Z") ch = code - "A" + "a";
      else if (code == 0 || code >= 'h80) ch = "?";
    end
  end
endtask

task next_char;
  integer code;
  begin
    read_code_point(code);
    take_char(code);
  end
endtask

// Opens the file, and reads the first character after any byte-order mark.
task open_text;
  integer first, code;
  begin
    file = $fopen(path, "r");
    if (file == 0) refuse("the file cannot be opened");
    first = $fgetc(file);
    {utf16_little, utf16_big} = {first == 'hFF, first == 'hFE};
    if (first != EOF && $ungetc(first, file) != 0) refuse("the file cannot be read");
    read_code_point(code);
    if (code == BYTE_ORDER_MARK) read_code_point(code);
    take_char(code);
  end
endtask
