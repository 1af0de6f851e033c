"""Trees grown by whichever library is quickest for the job. scikit-learn can do every job."""
