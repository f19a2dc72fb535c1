// The program behind the corpus's pprof files: labels, inlined calls, and a heap.
package main

import (
	"context"
	"math/rand"
	"os"
	"runtime"
	"runtime/pprof"
	"sort"
)

var kept [][]int

func mix(n int) int { return n*n%1000003 ^ n>>3 }

func fill(size int) []int {
	numbers := make([]int, size)
	for i := range numbers {
		numbers[i] = mix(rand.Int())
	}
	return numbers
}

func main() {
	cpu, _ := os.Create("go-cpu.pb.gz")
	pprof.StartCPUProfile(cpu)
	for name, size := range map[string]int{"small": 1 << 12, "large": 1 << 18} {
		pprof.Do(context.Background(), pprof.Labels("size", name), func(context.Context) {
			for done := 0; done < 1<<22; done += size {
				kept = append(kept[len(kept)/2:], fill(size))
				sort.Ints(kept[len(kept)-1])
			}
		})
	}
	pprof.StopCPUProfile()
	runtime.GC()
	heap, _ := os.Create("go-heap.pb.gz")
	pprof.WriteHeapProfile(heap)
}
