(* One function, with 70% of its time from one caller and 30% from another. *)
let[@inline never] work steps =
  let state = ref 1 in
  for i = 1 to steps do
    state := (!state lxor (!state lsr 7)) * 636413622384679 + i
  done;
  !state

let[@inline never] seventy unit = 1 + work (7 * unit)
let[@inline never] ( +! ) sum unit = sum + work (3 * unit)

let () =
  for _ = 1 to 40 do
    let units = [ 2_000_000 + Random.int 500_000 ] in
    ignore (Sys.opaque_identity (List.map seventy units, List.fold_left ( +! ) 0 units))
  done
