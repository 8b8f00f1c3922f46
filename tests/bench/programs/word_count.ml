(* word_count ROUNDS FILE...: counts the words of the files, indexes them by their first letters, and
   prints the commonest. It is built with its own copies of the standard library's modules. *)
module Words = Set.Make (String)
module Index = Map.Make (Char)

let read path =
  let channel = open_in_bin path in
  let text = really_input_string channel (in_channel_length channel) in
  close_in channel;
  text

let is_letter = function 'a' .. 'z' | 'A' .. 'Z' | '_' -> true | _ -> false

let words text =
  let word = Buffer.create 16 and found = Queue.create () in
  let take c =
    if is_letter c then Buffer.add_char word (Char.lowercase_ascii c)
    else if Buffer.length word > 0 then begin
      Queue.add (Buffer.contents word) found;
      Buffer.clear word
    end
  in
  String.iter take text;
  found

let count counts word =
  Hashtbl.replace counts word (1 + Option.value (Hashtbl.find_opt counts word) ~default:0)

let file_under index word =
  let others = Option.value (Index.find_opt word.[0] index) ~default:Words.empty in
  Index.add word.[0] (Words.add word others) index

let round texts =
  let counts = Hashtbl.create 16 in
  let add index text =
    let found = words text in
    Queue.iter (count counts) found;
    Queue.fold file_under index found
  in
  let index = List.fold_left add Index.empty texts in
  let ranked = List.sort compare (Hashtbl.fold (fun w n all -> (-n, w) :: all) counts []) in
  (snd (List.hd ranked), Index.fold (fun _ words sum -> sum + Words.cardinal words) index 0)

let () =
  let texts = List.map read (List.tl (List.tl (Array.to_list Sys.argv))) in
  for _ = 1 to int_of_string Sys.argv.(1) do
    let commonest, different = round texts in
    Printf.printf "%s of %d\n" commonest different
  done
