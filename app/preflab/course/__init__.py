"""The course: exercises read from their folders, the proof that their checks work, and the learner's kit."""
