#!/usr/bin/env bash
# Runs a run file to its end, over as many jobs as that takes: sbatch job.slurm run.yaml
#SBATCH --gpus=1
#SBATCH --cpus-per-task=4
#SBATCH --time=24:00:00
#SBATCH --signal=B:USR1@600
#SBATCH --requeue
#SBATCH --open-mode=append

if [[ " $* " == *" --overwrite "* ]]; then
  echo "with --overwrite every job would start the run again; move the old folder away instead" >&2
  exit 2
fi

orrery run "$@" --max-time 23.8h &
run=$!
# Slurm warns only this shell, and a trapped signal ends `wait` early.
trap 'is_warned=1; kill -USR1 $run' USR1
trap 'is_warned=1 is_cancelled=1; kill -TERM $run' TERM
while is_warned=; wait $run; status=$?; [[ $is_warned && $status -gt 128 ]]; do :; done

# Status 3: stopped at a checkpoint. After SIGTERM the job was cancelled, or Slurm requeues it by itself.
if [[ $status == 3 && ! $is_cancelled ]]; then exec scontrol requeue "$SLURM_JOB_ID"; fi
exit $status
