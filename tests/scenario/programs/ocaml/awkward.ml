(* Code whose types or warnings a careless preprocessor would change. Some warnings are wanted. *)

type first = { field : int; other : int }
type second = { field : string }
type handler = int -> int

module type SHOW = sig
  type t

  val show : t -> string
end

let by_result () : first = { field = 1; other = 2 }
let abbreviated : handler = fun x -> x + 1
let labels ~a ?(b = 1) ?c () ~d = a + b + d + Option.value c ~default:0
let unerasable ?missing ~given = (missing, given)
let packed (type a) (module S : SHOW with type t = a) x = S.show x
let pack () : (module SHOW) = (module struct type t = int let show = string_of_int end)
let rec nested : 'a. 'a -> int -> int = fun x n -> if n = 0 then 0 else nested (x, x) (n - 1)
let variants = function `A -> 1 | `B n -> n
let partial = function Some x -> x
let unused_argument x y = x
let unused_local x = let forgotten = x in ()
let rec needless_rec x = x
let format () : (int -> 'a, unit, string, 'a) format4 = "%d"
let ( let* ) x f = f x
let ( mod ) a b = a - b
let weak = ref []
let remember x = weak := x + 1 :: !weak
let rec cycle = 1 :: cycle and head () = List.hd cycle
let old () = () [@@deprecated "use another"]
let calls_old () = old ()
let[@inline] small x = x + 1
let calls_small x = (small [@inlined]) x
let rec loop n = if n > 0 then (loop [@tailcall]) (n - 1)
let tail f x = (f [@tailcall]) x
let never () = failwith "never"
let after_never () = never (); 1
let object_of x = object method get = x end

module Sealed : sig
  val even : int -> bool
end = struct
  let rec even n = n = 0 || odd (n - 1)
  and odd n = n <> 0 && even (n - 1)

  let unexported x = x
  let[@warning "-32"] excused x = x
end

module rec Left : sig val f : int -> int end = struct let f n = if n = 0 then 0 else Right.g n end
and Right : sig val g : int -> int end = struct let g n = Left.f (n - 1) end

module Tracer = struct end

let raise _ = `Shadowed
let ignore = 3
let shadows x = raise (x + ignore)

let locally x =
  let[@landmark] rec unused y = y in
  let[@landmark] pair = ([], x) in
  ((by_result ()) [@landmark]).field :: fst pair, "" :: fst pair
