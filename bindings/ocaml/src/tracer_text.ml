(* The code point at [i] and its length in bytes, if it is well formed. *)
let decode s i =
  let byte k = if i + k < String.length s then Char.code s.[i + k] else 0 in
  let rec gather code k length =
    if k = length then Some code
    else if byte k land 0xC0 <> 0x80 then None
    else gather ((code lsl 6) lor (byte k land 0x3F)) (k + 1) length
  in
  let sequence ~length ~mask ~least =
    match gather (byte 0 land mask) 1 length with
    | Some code when code >= least && Uchar.is_valid code -> Some (code, length)
    | _ -> None
  in
  match s.[i] with
  | '\x00' .. '\x7F' -> Some (byte 0, 1)
  | '\xC0' .. '\xDF' -> sequence ~length:2 ~mask:0x1F ~least:0x80
  | '\xE0' .. '\xEF' -> sequence ~length:3 ~mask:0x0F ~least:0x800
  | '\xF0' .. '\xF7' -> sequence ~length:4 ~mask:0x07 ~least:0x10000
  | _ -> None

let rewrite escape s =
  let out = Buffer.create (String.length s) in
  let rec from i =
    if i < String.length s then begin
      let code, length = Option.value (decode s i) ~default:(0xFFFD, 1) in
      (match escape code with
      | Some text -> Buffer.add_string out text
      | None -> Buffer.add_utf_8_uchar out (Uchar.of_int code));
      from (i + length)
    end
  in
  from 0;
  Buffer.contents out

let is_control code = code < 0x20 || (code >= 0x7F && code < 0xA0)

let for_terminal =
  rewrite (fun code -> if is_control code then Some (Printf.sprintf "\\x%02x" code) else None)

let json_string s =
  let escape code =
    if is_control code then Some (Printf.sprintf "\\u%04x" code)
    else if code = Char.code '"' then Some {|\"|}
    else if code = Char.code '\\' then Some {|\\|}
    else None
  in
  "\"" ^ rewrite escape s ^ "\""

let json_float x =
  let short = Printf.sprintf "%.15g" x in
  if not (Float.is_finite x) then "null"
  else if float_of_string short = x then short
  else Printf.sprintf "%.17g" x

let scaled ~step ~base ~larger amount =
  let rec fit amount unit = function
    | next :: larger when Float.abs amount >= step -> fit (amount /. step) next larger
    | _ -> Printf.sprintf "%.*f %s" (if unit = base then 0 else 2) amount unit
  in
  fit amount base larger

let duration = scaled ~step:1000. ~base:"ns" ~larger:[ "us"; "ms"; "s" ]
let size = scaled ~step:1024. ~base:"B" ~larger:[ "KiB"; "MiB"; "GiB"; "TiB" ]
