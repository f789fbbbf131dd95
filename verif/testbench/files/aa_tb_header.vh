// Part of aa_tb: reads the lines of a vector that come before its steps.

integer version;
reg [PARAMETERS-1:0] named = 0;  // by config
reg timed = 0;

task need_parameter(input integer n, input [63:0] wanted);
  if (parameter_value(n) != wanted) begin
    $display("ERROR %0s:%0d: the vector needs %0s=%0d, which this bench was not written for", name, line, parameter_key(n), wanted);
    stop;
  end
endtask

// A vector with expectations means the defaults of its format for the
// parameters that software can see and that it does not name.
task need_defaults;
  integer n;
  for (n = 0; n < PARAMETERS && !failed; n = n + 1)
    if (!named[n]) need_parameter(n, parameter_implied(n, version < 3));
endtask

task read_setting;
  reg [63:0] wanted;
  integer n;
  begin
    read_word;
    if (ch != "=") refuse("config takes KEY=VALUE words");
    next_char;
    skip_blanks;
    read_number(wanted);
    n = 0;
    while (n < PARAMETERS && parameter_key(n) != word) n = n + 1;
    if (n == PARAMETERS) refuse("config names an unknown parameter");
    else begin
      named[n] = 1;
      need_parameter(n, wanted);
    end
  end
endtask

task read_timing;
  reg [63:0] unused_seed;
  begin
    if (version < 2) refuse("timing needs version 2 of the format");
    if (timed) refuse("timing is given twice");
    timed = 1;
    read_word;
    if (word != "steady" && word != "stalled") refuse("the form is: timing steady|stalled SEED");
    read_number(unused_seed);
  end
endtask

// Opens the vector, and reads up to the first word of its first step.
task open_vector;
  begin
    open_text;
    skip_blanks;
    find_step;
    read_word;
    if (word != "aakit-vector") refuse("a vector starts with the line aakit-vector 3");
    read_word;
    if (word < "1" || word > "3" || !at_end(ch)) refuse("this version of the format is not known");
    version = word - "0";
    find_step;
    read_word;
    while ((word == "config" || word == "timing") && !failed) begin
      if (word == "timing") read_timing;
      else begin
        read_setting;
        while (!at_end(ch) && !failed) read_setting;
      end
      if (!at_end(ch)) refuse("the line has too many words");
      find_step;
      read_word;
    end
    if (word == 0 && ch == EOF) refuse("the vector has no step");
  end
endtask
