(* Allocates heavily, and keeps enough alive to give both collectors work. *)
module Numbers = Map.Make (Int)

let () =
  let numbers = ref Numbers.empty in
  for i = 1 to 400_000 do
    numbers := Numbers.add (Random.int 50_000) (List.init 8 (( + ) i)) !numbers
  done
