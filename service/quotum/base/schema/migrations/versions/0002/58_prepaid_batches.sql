-- How much more of its window's usage is prepaid after the batch's entries. That is not billed.
ALTER TABLE quotum.cost_batches ADD prepaid numeric NOT NULL DEFAULT 0;
