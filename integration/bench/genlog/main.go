// Genlog writes the synthetic log of the benchmark and the demo to standard output.
package main

import (
	"flag"
	"log"
	"os"

	"allfs/integration/internal/genlog"
)

func main() {
	kib := flag.Int64("kib", 512<<10, "size of the output in KiB")
	seed := flag.Int64("seed", 1, "random seed")
	flag.Parse()
	if err := genlog.Write(os.Stdout, *kib<<10, *seed); err != nil {
		log.Fatal(err)
	}
}
