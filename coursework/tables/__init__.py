"""Read text tables, workbooks, ARFF and MATLAB files into validated DataFrames."""
