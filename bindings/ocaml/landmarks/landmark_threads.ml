include Landmark
